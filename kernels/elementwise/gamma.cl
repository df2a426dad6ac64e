// The gamma function and its logarithm, with SciPy's values at the poles. Mesa's `tgamma` is
// accurate only near one, so the argument is brought there. Small factorials then come out exact.

CLARRAY_INLINE_ON_CPU
T LOCAL(gamma)(T x) {
#if defined(CLARRAY_OWN_MATH) && CLARRAY_FP64
  return tgamma(x);
#else
  if (x <= 0 && x == floor(x)) return x == 0 ? 1 / x : NAN;
  if (fabs(x) > 200) return x > 0 ? INFINITY : fmod(floor(x), 2) == 0 ? (T)0 : -(T)0;
  // From there outwards, so that nothing overflows or underflows before the result does.
  const T steps = floor(x) - 1, near = x - steps;
  T y = near == 1 || near == 2 ? 1 : tgamma(near);
  for (T k = steps; k > 0; k -= 1) y *= x - k;
  for (T k = -steps - 1; k >= 0; k -= 1) y /= x + k;
  return y;
#endif
}

// Mesa's `lgamma` overflows for a tiny negative number.
CLARRAY_INLINE_ON_CPU
T LOCAL(gammaln)(T x) {
  if (isinf(x)) return x;
  if (x <= 0 && x == floor(x)) return INFINITY;
  return fabs(x) < 0x1p-60f ? -log(fabs(x)) : lgamma(x);
}
