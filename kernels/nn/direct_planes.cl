// What one image adds to the gradient of one channel of one filter, in lanes (window_reads.cl).
// `source` is the images, and `other` the gradient for the outputs. The body's own numbers are a
// group's channels and its filters, both as divisors.

#define TAPS (WINDOW_TAPS_0 * WINDOW_TAPS_1 * WINDOW_TAPS_2)
#define EACH_TAP WINDOW_LOOP(int n = 0; n < TAPS; ++n)
#define EACH_OUTPUT(d)                                                         \
  _Pragma("unroll 1") for (clarray_index at##d = 0; at##d < WINDOW_OUTPUTS(d); \
                           at##d += WINDOW_IS_LAST(d) ? 16 : 1)
#define AT(d) at##d

void NAME(WINDOW_ARRAYS, __global T* result, const clarray_index* result_layout,
          const clarray_site* site) {
#pragma OPENCL FP_CONTRACT ON
  const clarray_index* own = WINDOW_OWN;
  const clarray_index output_plane = CLARRAY_DIVIDE(site->index, own);
  const clarray_index plane =
      site->index + (CLARRAY_DIVIDE(output_plane, own + 3) - output_plane) * own[0];
  V sums[TAPS], totals[TAPS];  // of a block of the terms, and of the blocks before
  EACH_TAP sums[n] = totals[n] = 0;
  uint terms = 0;
  EACH_OUTPUT(0) EACH_OUTPUT(1) EACH_OUTPUT(2) {
    const M in_row = WINDOW_LANES_WITHIN(WINDOW_ON_LAST(AT), 1, WINDOW_ON_LAST(WINDOW_OUTPUTS));
    WINDOW_LOAD(gy, other, WINDOW_PLACE_IN(output_plane, AT, WINDOW_OUTPUTS), 1)
    WINDOW_FOR_INPUTS {
      WINDOW_READ_INPUT(value, source, plane, 0);
      const V more = value * gy + sums[WINDOW_TAP];
      sums[WINDOW_TAP] = in_row ? more : sums[WINDOW_TAP];
    }
    if (++terms % 1024 == 0) EACH_TAP totals[n] += sums[n], sums[n] = 0;
  }
  EACH_TAP {
    sums[n] += totals[n];
    const LANES_OF(8) eight = sums[n].lo + sums[n].hi;
    const LANES_OF(4) four = eight.lo + eight.hi;
    result[site->index * TAPS + n] = (four.s0 + four.s2) + (four.s1 + four.s3);
  }
}
