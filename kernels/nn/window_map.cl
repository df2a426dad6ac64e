// A body that calls LOCAL(element)(WINDOW_ELEMENT) for each input if it GATHERS, and otherwise for
// each output. It gives one element or, IN_LANES, writes one or more whole rows. It may add a bias.

#if GATHERS
#define WINDOW_AT_ELEMENT WINDOW_AT_INPUT
#else
#define WINDOW_AT_ELEMENT WINDOW_AT_OUTPUT
#endif
#if HAS_BIAS
#define WINDOW_BIAS T bias,
#define WINDOW_ADD_BIAS + bias
#else
#define WINDOW_BIAS
#define WINDOW_ADD_BIAS
#endif
#define WINDOW_CALL(at0, at1, at2, strides, rest)                                         \
  LOCAL(element)                                                                          \
  (source, source_layout, other, other_layout, plane, at0, at1, at2, strides, rest, site) \
      WINDOW_ADD_BIAS

#if !IN_LANES
void NAME(WINDOW_ARRAYS, WINDOW_BIAS RESULT* result, const clarray_site* site) {
  WINDOW_AT_ELEMENT(site->index)
  *result = WINDOW_CALL(at0, at1, at2, window_strides, window_rest);
}
#else
#define WINDOW_MOVED(d, by) (at##d + (WINDOW_IS_LAST(d) ? by : d == WINDOW_AXES - 2 ? down : 0))
#define WINDOW_LANES_FROM(first, rest)                                      \
  WINDOW_CALL(WINDOW_MOVED(0, first + rest), WINDOW_MOVED(1, first + rest), \
              WINDOW_MOVED(2, first + rest), first / step, rest)

CLARRAY_FLATTEN
void NAME(WINDOW_ARRAYS, WINDOW_BIAS __global STORED* result, const clarray_index* result_layout,
          const clarray_site* site) {
  const clarray_index length =
      GATHERS ? WINDOW_ON_LAST(WINDOW_INPUTS) : WINDOW_ON_LAST(WINDOW_OUTPUTS);
  const clarray_index step = GATHERS ? WINDOW_ON_LAST(WINDOW_STRIDE) : 1;
  const clarray_index share = result_layout[0] / site->size;
  __global STORED* row = result + site->index * share;
  __global const STORED* end = row + share;
  WINDOW_AT_ELEMENT(site->index * share)
#pragma unroll 1
  for (clarray_index down = 0; row < end; ++down, row += length) {
#pragma unroll 1
    for (clarray_index first = 0; first < length; first += 16 * step) {
      const V values = WINDOW_LANES_FROM(first, 0);
      if (step == 1) {
        LOCAL(write)(row + first, values, length - first);
      } else {
        const V between = WINDOW_LANES_FROM(first, 1);
        LOCAL(write)(row + first, LANES_ZIP(values, between, lo), length - first);
        LOCAL(write)(row + first + 16, LANES_ZIP(values, between, hi), length - first - 16);
      }
    }
  }
}
#endif
