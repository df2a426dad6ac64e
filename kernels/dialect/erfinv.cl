// The inverse of erf. Follows erfcinv.cl.
CLARRAY_INLINE_ON_CPU
CLARRAY_T CLARRAY_OF(user_erfinv)(CLARRAY_T y) {
  return copysign(CLARRAY_OF(user_invert_erf)(fabs(y), 1 - fabs(y)), y);
}
