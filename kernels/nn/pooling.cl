// What the bodies for pooling share, after window.cl. Their raw arrays are C-contiguous, and hold
// the type S, which LOAD reads. PART picks one body from the file that follows.

#define POOL_RAW(type, name) __global const type* name, const clarray_index* name##_layout
#define POOL_PLANE(array, LENGTH) (array + plane * WINDOW_PRODUCT(LENGTH))

// An output's place in its plane, as a function's parameters, and as WINDOW_FOR_OUTPUTS finds it.
#define POOL_PLACE clarray_index at0, clarray_index at1, clarray_index at2
#define POOL_OUTPUT_PLACE WINDOW_OUTPUT_AT(0), WINDOW_OUTPUT_AT(1), WINDOW_OUTPUT_AT(2)

// A long window is summed in blocks, which keeps rounding error small.
#define POOL_START_SUM T total = 0, block = 0; uint terms = 0
#define POOL_ADD(term) \
  block += (term);     \
  if (!WINDOW_IS_UNROLLED && ++terms % 1024 == 0) total += block, block = 0
#define POOL_SUM (WINDOW_IS_UNROLLED ? block : total + block)

#define POOL_FORWARD 0
#define POOL_GRADIENT 1
#define POOL_WINNERS 2
#define POOL_GRADIENT_FROM_WINNERS 3

