// Average pooling, which follows pooling.cl, and COUNTS_PAD or not.

#define POOL_CLAMP(d, tap) \
  clamp(at##d * WINDOW_STRIDE(d) - WINDOW_PAD(d) + (tap), (clarray_index)0, WINDOW_INPUTS(d))
#define POOL_INPUTS_IN(d) (POOL_CLAMP(d, WINDOW_TAPS(d)) - POOL_CLAMP(d, 0))

T LOCAL(count)(POOL_PLACE, const clarray_site* site) {
  return (T)(COUNTS_PAD ? WINDOW_PRODUCT(WINDOW_TAPS) : WINDOW_PRODUCT(POOL_INPUTS_IN));
}

CLARRAY_FLATTEN
#if PART == POOL_FORWARD
void NAME(POOL_RAW(S, x), T* y, const clarray_site* site) {
  WINDOW_AT_OUTPUT(site->index)
  POOL_START_SUM;
  WINDOW_FOR_INPUTS {
    POOL_ADD(WINDOW_HAS_INPUT ? LOAD(POOL_PLANE(x, WINDOW_INPUTS), WINDOW_INPUT) : 0);
  }
  *y = POOL_SUM / LOCAL(count)(at0, at1, at2, site);
}
#else
void NAME(POOL_RAW(S, gy), T* gx, const clarray_site* site) {
  WINDOW_AT_INPUT(site->index)
  POOL_START_SUM;
  WINDOW_FOR_OUTPUTS {
    const T term = WINDOW_HAS_OUTPUT ? LOAD(POOL_PLANE(gy, WINDOW_OUTPUTS), WINDOW_OUTPUT) : 0;
    POOL_ADD(COUNTS_PAD ? term : term / fmax(LOCAL(count)(POOL_OUTPUT_PLACE, site), (T)1));
  }
  *gx = COUNTS_PAD ? POOL_SUM / LOCAL(count)(0, 0, 0, site) : POOL_SUM;
}
#endif
