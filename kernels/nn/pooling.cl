// One element of a PART of pooling, for window_map.cl. `source` is the images or the winners, and
// `other` the gradient for the outputs. A window's *winner* is the tap of its first greatest input.
// An average COUNTS_PAD or not.

#define POOL_FORWARD 0
#define POOL_GRADIENT 1
#define POOL_WINNERS 2
#define POOL_GRADIENT_FROM_WINNERS 3

#define POOL_OUTPUT_PLACE WINDOW_OUTPUT_AT(0), WINDOW_OUTPUT_AT(1), WINDOW_OUTPUT_AT(2)

#if IS_MAX
#if PART != POOL_GRADIENT_FROM_WINNERS
V LOCAL(greatest)(WINDOW_ARRAYS, clarray_index plane, WINDOW_PLACE, TAP* winner,
                  const clarray_site* site) {
  V best = -INFINITY;
  TAP best_tap = 0;
  WINDOW_FOR_INPUTS {
    WINDOW_READ_INPUT(value, source, plane, -INFINITY);
    const M wins = !(value <= best) & (best == best);
    best = wins ? value : best;
    best_tap = wins ? (TAP)(WINDOW_TAP) : best_tap;
  }
  *winner = best_tap;
  return best;
}
#define POOL_GREATEST(place) \
  LOCAL(greatest)(source, source_layout, other, other_layout, plane, place, &winner, site)
#define POOL_OWN_PLACE at0, at1, at2
#endif

CLARRAY_FLATTEN RESULT LOCAL(element)(WINDOW_ELEMENT) {
#if PART == POOL_FORWARD
  TAP winner;
  return POOL_GREATEST(POOL_OWN_PLACE);
#elif PART == POOL_WINNERS
  TAP winner;
  POOL_GREATEST(POOL_OWN_PLACE);
  return (RESULT)winner;
#else
  WINDOW_START_SUM;
  WINDOW_FOR_OUTPUTS {
#if PART == POOL_GRADIENT
    TAP winner;
    POOL_GREATEST(POOL_OUTPUT_PLACE);
#else
    WINDOW_READ_OUTPUT(winner, source, plane)
#endif
    WINDOW_READ_OUTPUT(term, other, plane)
    WINDOW_ADD((WINDOW_LANES_HAVE_OUTPUT & (winner == (TAP)(WINDOW_TAP))) ? term : (V)(0));
  }
  return WINDOW_SUM;
#endif
}

#else
#define POOL_EDGE(d, tap)                                                \
  min(max((M)(at##d * WINDOW_STRIDE(d) - WINDOW_PAD(d) + (tap)) +        \
              WINDOW_LANE * (int)(WINDOW_IS_LAST(d) * WINDOW_STRIDE(d)), \
          (M)(0)),                                                       \
      (M)(WINDOW_INPUTS(d)))
#define POOL_INPUTS_IN(d) (POOL_EDGE(d, WINDOW_TAPS(d)) - POOL_EDGE(d, 0))

V LOCAL(count)(WINDOW_PLACE, const clarray_site* site) {
  return COUNTS_PAD ? (V)(WINDOW_PRODUCT(WINDOW_TAPS)) : TO_V(WINDOW_PRODUCT(POOL_INPUTS_IN));
}

CLARRAY_FLATTEN V LOCAL(element)(WINDOW_ELEMENT) {
  WINDOW_START_SUM;
#if PART == POOL_FORWARD
  WINDOW_FOR_INPUTS {
    WINDOW_READ_INPUT(term, source, plane, 0);
    WINDOW_ADD(term);
  }
  return WINDOW_SUM / LOCAL(count)(at0, at1, at2, site);
#else
  WINDOW_FOR_OUTPUTS {
    WINDOW_READ_OUTPUT(term, other, plane)
    if (!COUNTS_PAD) term /= LOCAL(count)(POOL_OUTPUT_PLACE, site);
    WINDOW_ADD(WINDOW_LANES_HAVE_OUTPUT ? term : (V)(0));
  }
  return COUNTS_PAD ? WINDOW_SUM / LOCAL(count)(0, 0, 0, site) : WINDOW_SUM;
#endif
}
#endif

