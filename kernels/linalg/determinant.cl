// The determinant of one matrix, from the diagonal and the pivots of its LU factors. The product's
// exponent is kept apart, so only the result can overflow.

// Leaves a number of about one, and adds the rest to `exponent`.
T LOCAL(fraction)(T value, int* exponent) {
  int own;
  frexp(EXTENT(value), &own);
  *exponent += own;
  return SCALED(value, -own);
}

void NAME(const __global T* diagonals, const clarray_index* layout, const __global int* pivots,
          const clarray_index* pivots_layout, T* determinant, T* sign, R* logarithm,
          const clarray_site* site) {
  T product = FROM_REAL(0.5f);
  int exponent = 1;
  for (int k = 0; k < layout[2]; ++k) {
    const T factor = LOCAL(fraction)(diagonals[site->index * layout[3] + k * layout[4]], &exponent);
    const bool is_exchanged = pivots[site->index * pivots_layout[3] + k] != k;
    product = LOCAL(fraction)(TIMES(product, is_exchanged ? -factor : factor), &exponent);
  }
  *determinant = IS_ZERO(product) ? FROM_REAL(0) : SCALED(product, exponent);
  *sign = IS_ZERO(product) ? FROM_REAL(0) : IS_NAN(product) ? product : PHASE(product);
  *logarithm = log(2 * SIZE(product)) + (exponent - 1) * log((R)2);
}
