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

// A division in the loop would branch, and keep a GPU from loading ahead.
#define FOUR(n) (T)1 / (n + 1), (T)1 / (n + 2), (T)1 / (n + 3), (T)1 / (n + 4)
#define SIXTEEN(n) FOUR(n), FOUR(n + 4), FOUR(n + 8), FOUR(n + 12)
__constant T LOCAL(reciprocals)[] = {SIXTEEN(0), SIXTEEN(16), SIXTEEN(32), SIXTEEN(48)};
#undef FOUR
#undef SIXTEEN

LOCAL(acc) LOCAL(add)(LOCAL(acc) a, T x, T divisor, const clarray_site* site) {
  const T count = (T)(site->added + 1), origin = site->added == 0 ? x : a.origin;
  const T term = x - origin, distance = term - a.mean;
  const T mean = a.mean + distance * LOCAL(reciprocals)[site->added];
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
