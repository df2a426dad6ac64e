// The inverse of erf. Follows erfcinv.cl.
CLARRAY_INLINE_ON_CPU
CLARRAY_T CLARRAY_OF(user_erfinv)(CLARRAY_T y) {
  const CLARRAY_T size = fabs(y);
  return copysign(size > CLARRAY_REAL(0.5) ? CLARRAY_OF(user_erfcinv_tail)(1 - size)
                                           : CLARRAY_OF(user_erfinv_central)(size),
                  y);
}
