// The inverse of the standard normal distribution function. Follows erfcinv.cl.
CLARRAY_INLINE_ON_CPU
CLARRAY_T CLARRAY_OF(user_normcdfinv)(CLARRAY_T p) {
  return 0 - CLARRAY_REAL(1.4142135623730950488) * CLARRAY_OF(user_erfcinv)(2 * p);
}
