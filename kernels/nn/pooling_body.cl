// The body that calls LOCAL(element); see pooling.cl. It reads a raw SOURCE, and perhaps also `gy`.
//
// It gives one element or, BY_ROWS, writes a whole row with STORE. That lets a CPU vectorise the
// inner part of the row with no gathers. The body's own numbers say where that starts and ends.

#define POOL_RAW(type, name) __global type* name, const clarray_index* name##_layout
#if READS_TWO
#define POOL_PARAMETERS POOL_RAW(const SOURCE, source), POOL_RAW(const S, gy)
#define POOL_ARRAYS source, gy
#else
#define POOL_PARAMETERS POOL_RAW(const SOURCE, source)
#define POOL_ARRAYS source
#endif

#if GATHERS
#define POOL_AT WINDOW_AT_INPUT
#else
#define POOL_AT WINDOW_AT_OUTPUT
#endif

#if !BY_ROWS
void NAME(POOL_PARAMETERS, RESULT* result, const clarray_site* site) {
  POOL_AT(site->index)
  *result = LOCAL(element)(POOL_ARRAYS, plane, at0, at1, at2, window_strides, window_rest, false, site);
}
#else
// The elements of a step are a stride of inputs, or one output.
#define POOL_LAST (WINDOW_AXES - 1)
#define POOL_STEP \
  (!GATHERS ? 1 : POOL_LAST == 0 ? WINDOW_STRIDE_0 : POOL_LAST == 1 ? WINDOW_STRIDE_1 : WINDOW_STRIDE_2)
#define POOL_STORE(step, rest, is_inner)                                                         \
  const clarray_index at = step * POOL_STEP + rest;                                              \
  STORE(row, at, LOCAL(element)(POOL_ARRAYS, plane, POOL_LAST == 0 ? at : at0,                   \
                                POOL_LAST == 1 ? at : at1, POOL_LAST == 2 ? at : at2, step, rest, \
                                is_inner, site))

CLARRAY_FLATTEN
void NAME(POOL_PARAMETERS, POOL_RAW(STORED_RESULT, result), const clarray_site* site) {
  const clarray_index length = GATHERS ? WINDOW_INPUTS(POOL_LAST) : WINDOW_OUTPUTS(POOL_LAST);
  const clarray_index first = WINDOW_OWN[0], end = WINDOW_OWN[1], inner = (end - first) * POOL_STEP;
  __global STORED_RESULT* row = result + site->index * length;
  POOL_AT(site->index * length)
#if defined(__clang_major__) && __clang_major__ >= 8
#pragma clang loop vectorize(assume_safety) interleave_count(1)
#endif
  for (clarray_index step = first; step < end; ++step) {
    WINDOW_LOOP(clarray_index rest = 0; rest < POOL_STEP; ++rest) { POOL_STORE(step, rest, true); }
  }
  for (clarray_index outer = 0; outer < length - inner; ++outer) {
    const clarray_index place = outer < first * POOL_STEP ? outer : outer + inner;
    POOL_STORE(0, place, false);
  }
}
#endif
