// The mean of the terms that a filter KEEPS. The accumulator has their `sum` and `count`, and a
// complex count has the number in both parts.

LOCAL(acc) LOCAL(identity)(const clarray_site* site) {
  const LOCAL(acc) none = {(T)(0), (T)(0)};
  return none;
}

LOCAL(acc) LOCAL(combine)(LOCAL(acc) a, LOCAL(acc) b, const clarray_site* site) {
  const LOCAL(acc) joint = {a.sum + b.sum, a.count + b.count};
  return joint;
}

LOCAL(acc) LOCAL(add)(LOCAL(acc) a, INPUTS, const clarray_site* site) {
  const LOCAL(acc) term = {KEEPS ? x : (T)(0), KEEPS ? (T)(1) : (T)(0)};
  return LOCAL(combine)(a, term, site);
}

void LOCAL(finish)(LOCAL(acc) a, T* y, const clarray_site* site) { *y = a.sum / a.count; }
