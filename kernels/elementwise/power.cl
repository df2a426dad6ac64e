// Integer powers by repeated squaring. They wrap on overflow.

#if !IS_FLOAT
T LOCAL(power)(T base, T exponent, const clarray_site* site) {
  if (exponent < 0) {
    clarray_fault(site, CLARRAY_FAULT_NEGATIVE_POWER, exponent, 0);
    return 0;
  }
  U result = 1;
  for (U square = base; exponent != 0; exponent >>= 1, square *= square) {
    if (exponent & 1) result *= square;
  }
  return (T)result;
}
#endif
