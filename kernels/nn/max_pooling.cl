// Max pooling, which follows pooling.cl. A window's *winner* is the tap of its first greatest input,
// which an array holds as a TAP.

T LOCAL(greatest)(__global const S* image, POOL_PLACE, clarray_index* winner,
                  const clarray_site* site) {
  T best = -INFINITY;
  clarray_index best_tap = 0;
  WINDOW_FOR_INPUTS {
    const T value = WINDOW_HAS_INPUT ? LOAD(image, WINDOW_INPUT) : -INFINITY;
    const int wins = !(value <= best) & (best == best);
    best = wins ? value : best;
    best_tap = wins ? WINDOW_TAP : best_tap;
  }
  *winner = best_tap;
  return best;
}

CLARRAY_FLATTEN
#if PART == POOL_FORWARD
void NAME(POOL_RAW(S, x), T* y, const clarray_site* site) {
  WINDOW_AT_OUTPUT(site->index)
  clarray_index winner;
  *y = LOCAL(greatest)(POOL_PLANE(x, WINDOW_INPUTS), at0, at1, at2, &winner, site);
}
#elif PART == POOL_WINNERS
void NAME(POOL_RAW(S, x), TAP* y, const clarray_site* site) {
  WINDOW_AT_OUTPUT(site->index)
  clarray_index winner;
  LOCAL(greatest)(POOL_PLANE(x, WINDOW_INPUTS), at0, at1, at2, &winner, site);
  *y = (TAP)winner;
}
#elif PART == POOL_GRADIENT
void NAME(POOL_RAW(S, x), POOL_RAW(S, gy), T* gx, const clarray_site* site) {
  WINDOW_AT_INPUT(site->index)
  POOL_START_SUM;
  WINDOW_FOR_OUTPUTS {
    clarray_index winner;
    LOCAL(greatest)(POOL_PLANE(x, WINDOW_INPUTS), POOL_OUTPUT_PLACE, &winner, site);
    const T term = WINDOW_HAS_OUTPUT ? LOAD(POOL_PLANE(gy, WINDOW_OUTPUTS), WINDOW_OUTPUT) : 0;
    POOL_ADD(winner == WINDOW_TAP ? term : 0);
  }
  *gx = POOL_SUM;
}
#else
void NAME(POOL_RAW(TAP, winners), POOL_RAW(S, gy), T* gx, const clarray_site* site) {
  WINDOW_AT_INPUT(site->index)
  POOL_START_SUM;
  WINDOW_FOR_OUTPUTS {
    const TAP winner = WINDOW_HAS_OUTPUT ? POOL_PLANE(winners, WINDOW_OUTPUTS)[WINDOW_OUTPUT] : 0;
    const T term = WINDOW_HAS_OUTPUT ? LOAD(POOL_PLANE(gy, WINDOW_OUTPUTS), WINDOW_OUTPUT) : 0;
    POOL_ADD(winner == WINDOW_TAP ? term : 0);
  }
  *gx = POOL_SUM;
}
#endif
