// One element of a convolution or of its transpose, which GATHERS, in plain loops for
// window_map.cl. `source` is the images, and `other` the filter.
//
// The body's own numbers are the result's channels in a group and the groups, both as divisors, and
// then the source's channels in a group, unless it HAS_ONE_CHANNEL.

V LOCAL(element)(WINDOW_ELEMENT) {
#pragma OPENCL FP_CONTRACT ON
  const clarray_index* own = WINDOW_OWN;
  const clarray_index taps = WINDOW_PRODUCT(WINDOW_TAPS), channels = HAS_ONE_CHANNEL ? 1 : own[6];
  const clarray_index image_group = CLARRAY_DIVIDE(plane, own),
                      result = plane - image_group * own[0];
  const clarray_index group = image_group - CLARRAY_DIVIDE(image_group, own + 3) * own[3];
  const bool counts_taps = taps > 64;  // never if it is unrolled, which so changes no bit
  WINDOW_START_SUM;
#pragma unroll 1
  for (clarray_index channel = 0; channel < channels; ++channel) {
#if GATHERS
    const clarray_index weights = ((group * channels + channel) * own[0] + result) * taps;
    WINDOW_FOR_OUTPUTS {
      WINDOW_READ_OUTPUT(value, source, image_group * channels + channel)
      const V more = value * LOAD(other, weights + WINDOW_SAFE_TAP) + block;
      block = WINDOW_LANES_HAVE_OUTPUT ? more : block;
      if (counts_taps) WINDOW_COUNT(1);
    }
#else
    const clarray_index weights = ((group * own[0] + result) * channels + channel) * taps;
    WINDOW_FOR_INPUTS {
      WINDOW_READ_INPUT(value, source, image_group * channels + channel, 0);
      block += value * LOAD(other, weights + WINDOW_TAP);
      if (counts_taps) WINDOW_COUNT(1);
    }
#endif
    if (!counts_taps) WINDOW_COUNT(taps);
  }
  return WINDOW_SUM;
}

