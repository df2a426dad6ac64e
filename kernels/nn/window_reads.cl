// How the loops of window.cl read a raw array, for one element or, IN_LANES, for sixteen along the
// last axis. These are neighbouring outputs, or inputs a stride apart, and `at` is the first's
// place. V is a value for each, and M an integer or a truth for each.
//
//   WINDOW_READ_INPUT(name, array, plane, otherwise)   declares the value under this tap
//   WINDOW_READ_OUTPUT(name, array, plane)             declares that of this tap's window, or any
//   WINDOW_LANES_HAVE_OUTPUT                           whether there is such a window
//
// Where there is no such value, another is loaded and then dropped. The elements that a GPU's
// work-item takes can share such loads, but not those behind a test.

#define WINDOW_IS_LAST(d) (d == WINDOW_AXES - 1)
#if WINDOW_AXES == 1
#define WINDOW_ON_LAST(MACRO) MACRO(0)
#elif WINDOW_AXES == 2
#define WINDOW_ON_LAST(MACRO) MACRO(1)
#else
#define WINDOW_ON_LAST(MACRO) MACRO(2)
#endif

// A test of what the lanes share, and a place that is safe unless they differ on this axis.
#define WINDOW_IN_LANES(d) (IN_LANES & WINDOW_IS_LAST(d))
#define WINDOW_MAY_HAVE_INPUT(d) (WINDOW_IN_LANES(d) | WINDOW_HAS_INPUT_AT(d))
#define WINDOW_MAY_HAVE_OUTPUT(d) \
  (WINDOW_IN_LANES(d) ? tap##d < WINDOW_TAPS(d) : WINDOW_HAS_OUTPUT_AT(d))
#define WINDOW_SAFE_INPUT_AT(d) (WINDOW_INPUT_AT(d) & -WINDOW_MAY_HAVE_INPUT(d))
#define WINDOW_SAFE_OUTPUT_AT(d) (WINDOW_OUTPUT_AT(d) & -WINDOW_MAY_HAVE_OUTPUT(d))
#define WINDOW_SAFE_TAP_AT(d) (tap##d & -(tap##d < WINDOW_TAPS(d)))
#define WINDOW_SAFE_TAP WINDOW_OFFSET(WINDOW_SAFE_TAP_AT, WINDOW_TAPS)

#if IN_LANES
#define WINDOW_LANE (M)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
#define WINDOW_LANES_WITHIN(first, step, length)     \
  ((WINDOW_LANE * (int)(step) + (int)(first) >= 0) & \
   (WINDOW_LANE * (int)(step) + (int)(first) < (int)(length)))
#define WINDOW_LANES_HAVE(MAY_HAVE, AT, step, LENGTH) \
  WINDOW_LANES_WITHIN(WINDOW_ON_LAST(AT), step, WINDOW_ON_LAST(LENGTH) & -WINDOW_ALL(MAY_HAVE))
#define WINDOW_LOAD(name, array, at, step)                       \
  V name;                                                        \
  {                                                              \
    const clarray_index first = at;                              \
    LANES_READ(16, name, array, first, array##_layout[0])        \
    if (step == 2) {                                             \
      V more;                                                    \
      LANES_READ(16, more, array, first + 16, array##_layout[0]) \
      name = (V)(name.even, more.even);                          \
    }                                                            \
  }
#else
#define WINDOW_LANE 0
#define WINDOW_LANES_HAVE(MAY_HAVE, AT, step, LENGTH) WINDOW_ALL(MAY_HAVE)
#define WINDOW_LOAD(name, array, at, step) TYPE_OF_##array name = LOAD_##array(at);
#endif

#define WINDOW_LANES_HAVE_INPUT                                                            \
  WINDOW_LANES_HAVE(WINDOW_MAY_HAVE_INPUT, WINDOW_INPUT_AT, WINDOW_ON_LAST(WINDOW_STRIDE), \
                    WINDOW_INPUTS)
#define WINDOW_LANES_HAVE_OUTPUT \
  WINDOW_LANES_HAVE(WINDOW_MAY_HAVE_OUTPUT, WINDOW_OUTPUT_AT, 1, WINDOW_OUTPUTS)

#define WINDOW_PLACE_IN(plane, AT, LENGTH) \
  ((plane)*WINDOW_PRODUCT(LENGTH) + WINDOW_OFFSET(AT, LENGTH))
#define WINDOW_READ_INPUT(name, array, plane, otherwise)                                \
  WINDOW_LOAD(name, array, WINDOW_PLACE_IN(plane, WINDOW_SAFE_INPUT_AT, WINDOW_INPUTS), \
              WINDOW_ON_LAST(WINDOW_STRIDE))                                            \
  name = WINDOW_LANES_HAVE_INPUT ? name : (V)(otherwise)
#define WINDOW_READ_OUTPUT(name, array, plane) \
  WINDOW_LOAD(name, array, WINDOW_PLACE_IN(plane, WINDOW_SAFE_OUTPUT_AT, WINDOW_OUTPUTS), 1)

// A long sum is taken in blocks, which keeps rounding error small. Terms go to `block`.
#define WINDOW_START_SUM V total = -(T)0, block = 0; clarray_index terms = 0
#define WINDOW_COUNT(count) if ((terms += (count)) >= 1024) total += block, block = 0, terms = 0
#define WINDOW_ADD(term) \
  block += (term);       \
  if (!WINDOW_IS_UNROLLED) WINDOW_COUNT(1)
#define WINDOW_SUM (total + block)

// The parameters for two raw arrays, `source` and `other`, and for an element of window_map.cl.
#define WINDOW_ARRAYS                                                                              \
  __global const SOURCE *source, const clarray_index *source_layout, __global const STORED *other, \
      const clarray_index *other_layout
#define WINDOW_PLACE clarray_index at0, clarray_index at1, clarray_index at2
#define WINDOW_ELEMENT                                                            \
  WINDOW_ARRAYS, clarray_index plane, WINDOW_PLACE, clarray_index window_strides, \
      clarray_index window_rest, const clarray_site *site

