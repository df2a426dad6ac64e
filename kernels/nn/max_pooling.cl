// One element of max pooling; see pooling.cl. A window's *winner* is the tap of its first greatest
// input.

T LOCAL(greatest)(__global const S* image, POOL_PLACE, bool is_inner, clarray_index* winner,
                  const clarray_site* site) {
  T best = -INFINITY;
  clarray_index best_tap = 0;
  WINDOW_FOR_INPUTS {
    const T value = LOAD(POOL_INPUT(image));
    const int wins = POOL_HAS_INPUT & !(value <= best) & (best == best);
    best = wins ? value : best;
    best_tap = wins ? WINDOW_TAP : best_tap;
  }
  *winner = best_tap;
  return best;
}

#if GATHERS
// `source` is the images, or else the winners.
CLARRAY_FLATTEN
T LOCAL(element)(__global const SOURCE* source, __global const S* gy, POOL_ELEMENT) {
  POOL_START_SUM;
  WINDOW_FOR_OUTPUTS {
    clarray_index winner;
#if PART == POOL_GRADIENT
    LOCAL(greatest)(POOL_PLANE(source, WINDOW_INPUTS), POOL_OUTPUT_PLACE, false, &winner, site);
#else
    winner = (clarray_index)*POOL_OUTPUT(source);
#endif
    const T term = LOAD(POOL_OUTPUT(gy));
    POOL_ADD((POOL_HAS_OUTPUT & (winner == WINDOW_TAP)) ? term : 0);
  }
  return POOL_SUM;
}
#else
CLARRAY_FLATTEN
RESULT LOCAL(element)(__global const S* x, POOL_ELEMENT) {
  clarray_index winner;
  const T best = LOCAL(greatest)(POOL_PLANE(x, WINDOW_INPUTS), at0, at1, at2, is_inner, &winner, site);
  return PART == POOL_WINNERS ? (RESULT)winner : (RESULT)best;
}
#endif

