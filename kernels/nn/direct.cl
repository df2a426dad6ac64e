// One element of a convolution (DIRECT_FORWARD) or of its transpose (DIRECT_TRANSPOSE), in plain
// loops. DIRECT_SHARES is the transpose once a product has done the multiplications.
//
// The body's own numbers are the result's channels in a group and the groups, both as divisors, and
// then the other images' channels in a group.

void NAME(__global const STORED* images, const clarray_index* images_layout,
          __global const STORED* filter, const clarray_index* filter_layout, T bias, T* result,
          const clarray_site* site) {
#pragma OPENCL FP_CONTRACT ON
  const clarray_index taps = WINDOW_PRODUCT(WINDOW_TAPS);
  T sum = 0;
#ifdef DIRECT_SHARES
  WINDOW_AT_INPUT(site->index)
  WINDOW_FOR_OUTPUTS {
    const clarray_index at = (plane * taps + WINDOW_TAP) * WINDOW_PRODUCT(WINDOW_OUTPUTS) + WINDOW_OUTPUT;
    sum += WINDOW_HAS_OUTPUT ? LOAD(images, at) : 0;
  }
#else
#ifdef DIRECT_FORWARD
  WINDOW_AT_OUTPUT(site->index)
#else
  WINDOW_AT_INPUT(site->index)
#endif
  const clarray_index* own = WINDOW_OWN;
  const clarray_index image_group = CLARRAY_DIVIDE(plane, own), others = own[6];
  const clarray_index channel = plane - image_group * own[0];
  const clarray_index group = image_group - CLARRAY_DIVIDE(image_group, own + 3) * own[3];
#pragma unroll 1
  for (clarray_index other = 0; other < others; ++other) {
#ifdef DIRECT_FORWARD
    __global const STORED* image = images + (image_group * others + other) * WINDOW_PRODUCT(WINDOW_INPUTS);
    __global const STORED* weights = filter + ((group * own[0] + channel) * others + other) * taps;
    WINDOW_FOR_INPUTS {
      sum += (WINDOW_HAS_INPUT ? LOAD(image, WINDOW_INPUT) : 0) * LOAD(weights, WINDOW_TAP);
    }
#else
    __global const STORED* image = images + (image_group * others + other) * WINDOW_PRODUCT(WINDOW_OUTPUTS);
    __global const STORED* weights = filter + ((group * others + other) * own[0] + channel) * taps;
    WINDOW_FOR_OUTPUTS {
      const bool has_output = WINDOW_HAS_OUTPUT;
      sum += (has_output ? LOAD(image, WINDOW_OUTPUT) : 0) * (has_output ? LOAD(weights, WINDOW_TAP) : 0);
    }
#endif
  }
#endif
  *result = sum + bias;
}
