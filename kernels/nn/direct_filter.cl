// A filter's gradient, as a reduction over the images and their windows. Each output of it has
// AT_ONCE taps: all of them, or one.
//
// The body's own numbers are three divisors (the outputs for each channel, a group's channels and
// its filters), the channels of all groups, and then the taps on each axis as divisors.

typedef struct {
  T sums[AT_ONCE];
} LOCAL(acc);

#define SHARED                                                                      \
  __global const STORED* x, const clarray_index* x_layout, __global STORED* filter, \
      const clarray_index* filter_layout, const clarray_site* site
#define EACH_SUM _Pragma("unroll") for (int n = 0; n < AT_ONCE; ++n)

LOCAL(acc) LOCAL(identity)(SHARED) {
  LOCAL(acc) none;
  EACH_SUM none.sums[n] = 0;
  return none;
}

LOCAL(acc) LOCAL(add)(LOCAL(acc) a, T gy, SHARED) {
#pragma OPENCL FP_CONTRACT ON
  const clarray_index* own = WINDOW_OWN;
  const clarray_index pair = AT_ONCE > 1 ? site->index : CLARRAY_DIVIDE(site->index, own);
  const clarray_index output = CLARRAY_DIVIDE(pair, own + 3);
  const clarray_index channel = pair + (CLARRAY_DIVIDE(output, own + 6) - output) * own[3];
  WINDOW_AT_OUTPUT(site->reduce_index)
  __global const STORED* image = x + (plane * own[9] + channel) * WINDOW_PRODUCT(WINDOW_INPUTS);
#if AT_ONCE > 1
  WINDOW_FOR_INPUTS a.sums[WINDOW_TAP] += (WINDOW_HAS_INPUT ? LOAD(image, WINDOW_INPUT) : 0) * gy;
#else
  clarray_index rest = site->index;
  WINDOW_SPLIT(tap, 2, rest, own + 16) WINDOW_SPLIT(tap, 1, rest, own + 13) WINDOW_SPLIT(tap, 0, rest, own + 10)
  a.sums[0] += (WINDOW_HAS_INPUT ? LOAD(image, WINDOW_INPUT) : 0) * gy;
#endif
  return a;
}

LOCAL(acc) LOCAL(combine)(LOCAL(acc) a, LOCAL(acc) b, SHARED) {
  EACH_SUM a.sums[n] += b.sums[n];
  return a;
}

void LOCAL(finish)(LOCAL(acc) a, SHARED) { EACH_SUM STORE(filter, site->index * AT_ONCE + n, a.sums[n]); }

#undef SHARED
#undef EACH_SUM
