// One element of average pooling, which COUNTS_PAD or not; see pooling.cl.

#define POOL_WITHIN(d, tap) (at##d * WINDOW_STRIDE(d) - WINDOW_PAD(d) + (tap))
#define POOL_CLAMP(d, tap) min(max(POOL_WITHIN(d, tap), (clarray_index)0), WINDOW_INPUTS(d))
#define POOL_INPUTS_IN(d) (POOL_CLAMP(d, WINDOW_TAPS(d)) - POOL_CLAMP(d, 0))

T LOCAL(count)(POOL_PLACE, const clarray_site* site) {
  return (T)(COUNTS_PAD ? WINDOW_PRODUCT(WINDOW_TAPS) : WINDOW_PRODUCT(POOL_INPUTS_IN));
}

#if GATHERS
CLARRAY_FLATTEN
T LOCAL(element)(__global const S* gy, POOL_ELEMENT) {
  POOL_START_SUM;
  WINDOW_FOR_OUTPUTS {
    T term = LOAD(POOL_OUTPUT(gy));
    if (!COUNTS_PAD) term /= LOCAL(count)(POOL_OUTPUT_PLACE, site);
    POOL_ADD(POOL_HAS_OUTPUT ? term : 0);
  }
  return COUNTS_PAD ? POOL_SUM / LOCAL(count)(0, 0, 0, site) : POOL_SUM;
}
#else
CLARRAY_FLATTEN
T LOCAL(element)(__global const S* x, POOL_ELEMENT) {
  POOL_START_SUM;
  WINDOW_FOR_INPUTS {
    const T term = LOAD(POOL_INPUT(POOL_PLANE(x, WINDOW_INPUTS)));
    POOL_ADD(POOL_HAS_INPUT ? term : 0);
  }
  return POOL_SUM / LOCAL(count)(at0, at1, at2, site);
}
#endif

