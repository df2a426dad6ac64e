// A reduction to a mean and a variance in one pass, all but its `finish`: Welford's method for each
// term, and Chan's to combine. Terms are measured from the first, so a large mean costs no
// accuracy.
//   UNIFORMS  the parameters that `finish` needs, which come between the input and the outputs
//
// The accumulator has a `count`, an `origin`, the `mean` less the origin, and the `squares` of the
// terms' distances from their mean.

LOCAL(acc) LOCAL(identity)(UNIFORMS, const clarray_site* site) {
  const LOCAL(acc) none = {0, 0, 0, 0};
  return none;
}

#ifndef KEEPS  // with a filter, `site->added` is not the count
// A division in the loop would branch, and keep a GPU from loading ahead.
#define FOUR(n) (T)1 / (n + 1), (T)1 / (n + 2), (T)1 / (n + 3), (T)1 / (n + 4)
#define SIXTEEN(n) FOUR(n), FOUR(n + 4), FOUR(n + 8), FOUR(n + 12)
__constant T LOCAL(reciprocals)[] = {SIXTEEN(0), SIXTEEN(16), SIXTEEN(32), SIXTEEN(48)};
#undef FOUR
#undef SIXTEEN

LOCAL(acc) LOCAL(add)(LOCAL(acc) a, T x, UNIFORMS, const clarray_site* site) {
  const T count = (T)(site->added + 1), origin = site->added == 0 ? x : a.origin;
  const T term = x - origin, distance = term - a.mean;
  const T mean = a.mean + distance * LOCAL(reciprocals)[site->added];
  const LOCAL(acc) more = {count, origin, mean, a.squares + distance * (term - mean)};
  return more;
}
#endif

LOCAL(acc) LOCAL(combine)(LOCAL(acc) a, LOCAL(acc) b, UNIFORMS, const clarray_site* site) {
  const T count = a.count + b.count, origin = a.count == 0 ? b.origin : a.origin;
  const T distance = b.count == 0 ? 0 : (b.origin - origin) + (b.mean - a.mean);
  const T step = distance * (b.count / (count == 0 ? 1 : count));
  const T squares = a.squares + b.squares + distance * (step * a.count);
  const LOCAL(acc) joint = {count, origin, a.mean + step, squares};
  return joint;
}
