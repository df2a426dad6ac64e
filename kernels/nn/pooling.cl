// Pooling is window.cl, this file, one that defines LOCAL(element) for a PART, and pooling_body.cl.
// The raw arrays are C-contiguous, and hold the type S, which LOAD reads. A body that GATHERS has an
// element for each input, and the others have one for each output.

#define POOL_FORWARD 0
#define POOL_GRADIENT 1
#define POOL_WINNERS 2
#define POOL_GRADIENT_FROM_WINNERS 3

#define POOL_PLANE(array, LENGTH) (array + plane * WINDOW_PRODUCT(LENGTH))

// An output's place in its plane, as a function's parameters, and as WINDOW_FOR_OUTPUTS finds it.
#define POOL_PLACE clarray_index at0, clarray_index at1, clarray_index at2
#define POOL_OUTPUT_PLACE WINDOW_OUTPUT_AT(0), WINDOW_OUTPUT_AT(1), WINDOW_OUTPUT_AT(2)

// What WINDOW_AT_INPUT declares. The loops of an element that `is_inner` stay within their rows.
#define POOL_ELEMENT                                                                  \
  clarray_index plane, POOL_PLACE, clarray_index window_strides, clarray_index window_rest, \
      bool is_inner, const clarray_site *site

#define POOL_IS_INNER(d) (is_inner & (d == WINDOW_AXES - 1))
#define POOL_HAS_INPUT_AT(d) (POOL_IS_INNER(d) | WINDOW_HAS_INPUT_AT(d))
#define POOL_HAS_OUTPUT_AT(d) (POOL_IS_INNER(d) ? tap##d < WINDOW_TAPS(d) : WINDOW_HAS_OUTPUT_AT(d))
#define POOL_HAS_INPUT WINDOW_ALL(POOL_HAS_INPUT_AT)
#define POOL_HAS_OUTPUT WINDOW_ALL(POOL_HAS_OUTPUT_AT)

// Where a loop has no input or no output, it loads another and then drops that. The lanes of a
// vector can share such loads, but not those behind a test.
#define POOL_INPUT_AT(d) (WINDOW_INPUT_AT(d) & -POOL_HAS_INPUT_AT(d))
#define POOL_OUTPUT_AT(d) (WINDOW_OUTPUT_AT(d) & -POOL_HAS_OUTPUT_AT(d))

// Pointers to those. The last axis is added apart, so that the compiler sees which are neighbours.
#define POOL_POINTER(start, AT, LENGTH)                                    \
  (WINDOW_AXES == 1   ? start + AT(0)                                      \
   : WINDOW_AXES == 2 ? start + AT(0) * LENGTH(1) + AT(1)                  \
                      : start + (AT(0) * LENGTH(1) + AT(1)) * LENGTH(2) + AT(2))
#define POOL_INPUT(image) POOL_POINTER(image, POOL_INPUT_AT, WINDOW_INPUTS)
#define POOL_OUTPUT(array) POOL_POINTER(POOL_PLANE(array, WINDOW_OUTPUTS), POOL_OUTPUT_AT, WINDOW_OUTPUTS)

// A long window is summed in blocks, which keeps rounding error small.
#define POOL_START_SUM T total = 0, block = 0; uint terms = 0
#define POOL_ADD(term) \
  block += (term);     \
  if (!WINDOW_IS_UNROLLED && ++terms % 1024 == 0) total += block, block = 0
#define POOL_SUM (WINDOW_IS_UNROLLED ? block : total + block)

