// A row's `greatest` element, and the `sum` of its exponentials measured from that, in one pass.
// It gives the reciprocal of the sum or, for IS_LOG, its logarithm.

// A finite start, so that -infinity needs no test.
LOCAL(acc) LOCAL(identity)(const clarray_site* site) {
  const LOCAL(acc) none = {-LARGEST, 0};
  return none;
}

CLARRAY_FLATTEN LOCAL(acc) LOCAL(combine)(LOCAL(acc) a, LOCAL(acc) b, const clarray_site* site) {
  const T shrink = exp(-fabs(a.greatest - b.greatest));
  const int rises = b.greatest > a.greatest;
  const T high = rises ? b.sum : a.sum, low = rises ? a.sum : b.sum;
  const LOCAL(acc) joint = {rises ? b.greatest : a.greatest, high + low * shrink};
  return joint;
}

CLARRAY_FLATTEN LOCAL(acc) LOCAL(add)(LOCAL(acc) a, T x, const clarray_site* site) {
  const LOCAL(acc) term = {x, 1};
  return LOCAL(combine)(a, term, site);
}

void LOCAL(finish)(LOCAL(acc) a, T* greatest, T* norm, const clarray_site* site) {
  *greatest = a.greatest;
  *norm = a.greatest == INFINITY ? NAN : IS_LOG ? log(a.sum) : 1 / a.sum;
}
