// One element of a convolution's transpose, for window_map.cl, once a product has done the
// multiplications. `source` has a plane of outputs for each tap.

V LOCAL(element)(WINDOW_ELEMENT) {
  WINDOW_START_SUM;
  WINDOW_FOR_OUTPUTS {
    WINDOW_READ_OUTPUT(share, source, plane * WINDOW_PRODUCT(WINDOW_TAPS) + WINDOW_SAFE_TAP)
    WINDOW_ADD(WINDOW_LANES_HAVE_OUTPUT ? share : (V)(0));
  }
  return WINDOW_SUM;
}

