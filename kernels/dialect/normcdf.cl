// The standard normal distribution function, erfc(-x / sqrt(2)) / 2. Follows erfcx.cl.
CLARRAY_INLINE_ON_CPU
CLARRAY_T CLARRAY_OF(user_normcdf)(CLARRAY_T x) {
  if (x < -40) return 0;
  const CLARRAY_T z = x * CLARRAY_REAL(-0.70710678118654752440);
  // In the lower tail erfc would magnify the rounding error of z, and erfcx does not.
  const CLARRAY_T twice =
      x < -1 ? CLARRAY_OF(user_erfcx)(z) * CLARRAY_OF(user_exp_square)(x, CLARRAY_REAL(-0.5))
             : erfc(z);
  return CLARRAY_REAL(0.5) * twice;
}
