// The variance in one pass, or with ROOT the standard deviation: Welford's method for each term,
// and Chan's to combine. Terms are measured from the first, so a large mean costs no accuracy.

typedef struct {
  T count, origin;
  T mean;     // less the origin
  T squares;  // of the terms' distances from their mean
#if CLARRAY_CPU
  T unused;  // or x86 passes the floats in pairs, which a loop cannot be vectorised around
#endif
} LOCAL(acc);

LOCAL(acc) LOCAL(identity)(T divisor, const clarray_site* site) {
  const LOCAL(acc) none = {0, 0, 0, 0};
  return none;
}

// The count comes from the site, so that the lanes of a vector share one division.
LOCAL(acc) LOCAL(add)(LOCAL(acc) a, T x, T divisor, const clarray_site* site) {
  const T count = (T)(site->added + 1), origin = site->added == 0 ? x : a.origin;
  const T term = x - origin, distance = term - a.mean;
  const T mean = a.mean + distance * (1 / count);
  const LOCAL(acc) more = {count, origin, mean, a.squares + distance * (term - mean)};
  return more;
}

LOCAL(acc) LOCAL(combine)(LOCAL(acc) a, LOCAL(acc) b, T divisor, const clarray_site* site) {
  const T count = a.count + b.count, origin = a.count == 0 ? b.origin : a.origin;
  const T distance = b.count == 0 ? 0 : (b.origin - origin) + (b.mean - a.mean);
  const T step = distance * (b.count / (count == 0 ? 1 : count));
  const T squares = a.squares + b.squares + distance * (step * a.count);
  const LOCAL(acc) joint = {count, origin, a.mean + step, squares};
  return joint;
}

void LOCAL(finish)(LOCAL(acc) a, T divisor, T* y, const clarray_site* site) {
  *y = ROOT ? sqrt(a.squares / divisor) : a.squares / divisor;
}
