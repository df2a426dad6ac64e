// Loops over a sliding window (backend/nn/window.h), for bodies whose arrays are C-contiguous. A
// *plane* is one channel of one image. Axes past the first WINDOW_AXES have length one.
//
//   WINDOW_AT_OUTPUT(index)   declares `plane`, and finds the output with that index in C order
//   WINDOW_FOR_INPUTS         visits its taps in order; each is on WINDOW_INPUT if WINDOW_HAS_INPUT
//   WINDOW_AT_INPUT(index)    declares `plane`, and finds an input
//   WINDOW_FOR_OUTPUTS        visits the taps that may lie on it; each does so in the window at
//                             WINDOW_OUTPUT_AT(d) if WINDOW_HAS_OUTPUT_AT(d) on every axis
//
// WINDOW_INPUT is an offset in a plane, and WINDOW_TAP counts the taps in C order. window_reads.cl
// loads the values.

#define WINDOW_NUMBERS(d) (site->numbers + 12 * (d))
#define WINDOW_OWN WINDOW_NUMBERS(WINDOW_AXES)
#define WINDOW_NUMBER(d, n, unused) ((d) < WINDOW_AXES ? WINDOW_NUMBERS(d)[n] : (unused))
#define WINDOW_SETTING(d, n, fixed) (WINDOW_IS_UNROLLED ? (fixed) : WINDOW_NUMBER(d, n, 1))

#define WINDOW_INPUTS(d) WINDOW_NUMBER(d, 0, 1)
#define WINDOW_OUTPUTS(d) WINDOW_NUMBER(d, 3, 1)
#define WINDOW_STRIDE(d) WINDOW_SETTING(d, 6, WINDOW_STRIDE_##d)
#define WINDOW_TAPS(d) WINDOW_SETTING(d, 9, WINDOW_TAPS_##d)
#define WINDOW_PAD(d) (WINDOW_IS_UNROLLED ? WINDOW_PAD_##d : WINDOW_NUMBER(d, 10, 0))
#define WINDOW_DILATION(d) WINDOW_SETTING(d, 11, WINDOW_DILATION_##d)

#define WINDOW_PRODUCT(LENGTH) (LENGTH(0) * LENGTH(1) * LENGTH(2))
#define WINDOW_OFFSET(AT, LENGTH) ((AT(0) * LENGTH(1) + AT(1)) * LENGTH(2) + AT(2))
#define WINDOW_ALL(TEST) (TEST(0) & TEST(1) & TEST(2))

#if WINDOW_IS_UNROLLED
#define WINDOW_LOOP _Pragma("unroll") for
#else
#define WINDOW_LOOP for
#endif

// Takes the place on axis `d` off the end of `index`.
#define WINDOW_SPLIT(name, d, index, divisor)                      \
  clarray_index name##d = 0;                                       \
  if (d < WINDOW_AXES) {                                           \
    const clarray_index quotient = CLARRAY_DIVIDE(index, divisor); \
    name##d = index - quotient * (divisor)[0];                     \
    index = quotient;                                              \
  }

// With a stride, a *run* is 2 or 4 inputs, and divides the rows. Each element is found from the start of its
// run, so that the compiler sees what the lanes of a vector share: divisions, tests and loads.
// The place on the last axis is also `window_strides` strides and `window_rest`, which is a constant
// in each lane where it can be.
#define WINDOW_ALL_BUT_SIGN ((clarray_index)(CLARRAY_WIDE_INDEX ? LONG_MAX : INT_MAX))
#define WINDOW_IN_RUN(d, index, run)                                                    \
  if (WINDOW_IS_UNROLLED) at##d &= WINDOW_ALL_BUT_SIGN;                                 \
  if (d == WINDOW_AXES - 1) {                                                           \
    const bool splits = run > 1 && run % WINDOW_STRIDE_##d == 0 && WINDOW_PAD_##d >= 0; \
    window_strides = splits ? at##d / WINDOW_STRIDE_##d : 0;                            \
    at##d += index & (run - 1);                                                         \
    window_rest = splits ? index & (run - 1) : at##d;                                   \
  }
#define WINDOW_AT(n, index, run)                                                 \
  clarray_index plane = index & -run, window_strides = 0, window_rest = 0;       \
  WINDOW_SPLIT(at, 2, plane, WINDOW_NUMBERS(2) + n) WINDOW_IN_RUN(2, index, run) \
  WINDOW_SPLIT(at, 1, plane, WINDOW_NUMBERS(1) + n) WINDOW_IN_RUN(1, index, run) \
  WINDOW_SPLIT(at, 0, plane, WINDOW_NUMBERS(0) + n) WINDOW_IN_RUN(0, index, run)
#define WINDOW_AT_INPUT(index) WINDOW_AT(0, (index), WINDOW_INPUT_RUN)
#define WINDOW_AT_OUTPUT(index) WINDOW_AT(3, (index), 1)

#define WINDOW_TAP_AT(d) tap##d
#define WINDOW_TAP WINDOW_OFFSET(WINDOW_TAP_AT, WINDOW_TAPS)

#define WINDOW_FOR_TAPS(d) WINDOW_LOOP(clarray_index tap##d = 0; tap##d < WINDOW_TAPS(d); ++tap##d)
#define WINDOW_FOR_INPUTS WINDOW_FOR_TAPS(0) WINDOW_FOR_TAPS(1) WINDOW_FOR_TAPS(2)
#define WINDOW_INPUT_AT(d) (at##d * WINDOW_STRIDE(d) - WINDOW_PAD(d) + tap##d * WINDOW_DILATION(d))
#define WINDOW_HAS_INPUT_AT(d) CLARRAY_IS_BELOW(WINDOW_INPUT_AT(d), WINDOW_INPUTS(d))
#define WINDOW_INPUT WINDOW_OFFSET(WINDOW_INPUT_AT, WINDOW_INPUTS)
#define WINDOW_HAS_INPUT WINDOW_ALL(WINDOW_HAS_INPUT_AT)

// Without dilation, the taps that can lie on an input are a stride apart.
#define WINDOW_STRIDES_IN(d, distance)                                                          \
  (WINDOW_IS_UNROLLED || d >= WINDOW_AXES ? max(distance, (clarray_index)0) / WINDOW_STRIDE_##d \
                                          : CLARRAY_DIVIDE(max(distance, (clarray_index)0), WINDOW_NUMBERS(d) + 6))
#define WINDOW_REST(d) ((d == WINDOW_AXES - 1 ? window_rest : at##d) + WINDOW_PAD(d))
#define WINDOW_LAST_OUTPUT(d) \
  ((d == WINDOW_AXES - 1 ? window_strides : 0) + WINDOW_STRIDES_IN(d, WINDOW_REST(d)))
#define WINDOW_SKIP(d) (WINDOW_DILATION(d) == 1 ? WINDOW_STRIDE(d) : 1)
#define WINDOW_PHASE(d) \
  (WINDOW_DILATION(d) == 1 ? WINDOW_REST(d) - WINDOW_STRIDES_IN(d, WINDOW_REST(d)) * WINDOW_STRIDE(d) : 0)
// A loop that is not unrolled skips the windows that do not exist, of which a large one has many.
#define WINDOW_TURN_OF(d, output, otherwise)                          \
  (WINDOW_IS_UNROLLED || WINDOW_DILATION(d) != 1                      \
       ? (otherwise)                                                  \
       : clamp((WINDOW_LAST_OUTPUT(d) - (output)) * WINDOW_STRIDE(d), \
               (clarray_index)0, WINDOW_TAPS(d)))
#define WINDOW_FOR_PHASE(d)                                                        \
  WINDOW_LOOP(clarray_index turn##d = WINDOW_TURN_OF(d, WINDOW_OUTPUTS(d) - 1, 0), \
              tap##d = WINDOW_PHASE(d) + turn##d;                                  \
              turn##d < WINDOW_TURN_OF(d, -1, WINDOW_TAPS(d));                     \
              turn##d += WINDOW_SKIP(d), tap##d += WINDOW_SKIP(d))
#define WINDOW_FOR_OUTPUTS WINDOW_FOR_PHASE(0) WINDOW_FOR_PHASE(1) WINDOW_FOR_PHASE(2)
#define WINDOW_DISTANCE(d) (at##d + WINDOW_PAD(d) - tap##d * WINDOW_DILATION(d))
#define WINDOW_OUTPUT_AT(d)                                                        \
  (WINDOW_DILATION(d) == 1 ? WINDOW_LAST_OUTPUT(d) - WINDOW_STRIDES_IN(d, turn##d) \
                           : WINDOW_STRIDES_IN(d, WINDOW_DISTANCE(d)))
#define WINDOW_HAS_OUTPUT_AT(d)                                                           \
  ((tap##d < WINDOW_TAPS(d)) & CLARRAY_IS_BELOW(WINDOW_OUTPUT_AT(d), WINDOW_OUTPUTS(d)) & \
   (WINDOW_DILATION(d) == 1 || WINDOW_OUTPUT_AT(d) * WINDOW_STRIDE(d) == WINDOW_DISTANCE(d)))
