// The logarithm of the standard normal distribution function. Follows dialect/normcdf.cl.
CLARRAY_INLINE_ON_CPU
T LOCAL(log_ndtr)(T x) {
  if (x >= -1) return log1p(-LOCAL(user_normcdf)(-x));
  return log(LOCAL(user_erfcx)(x * CLARRAY_REAL(-0.70710678118654752440)) / 2) - x / 2 * x;
}
