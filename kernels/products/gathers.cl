// How blocks.cl packs a gathered factor on a CPU. A vector's lanes lie in a few *runs* of memory,
// with a step of one or two, even where some are padding. Those are found once, for all the lines or
// terms that cross the lanes. Each run is then one or two loads, of which some lanes are dropped.

#define GATHERS(X) (CLARRAY_CPU && X##_IS_GATHERED)

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#if CLARRAY_WIDE_INDEX
#define INDICES JOIN(long, LANES)
#else
#define INDICES JOIN(int, LANES)
#endif
#define WHERE(truths) JOIN(convert_, MASK)(truths)
#define LANE(indices, n) ((clarray_index*)&(indices))[n]

#define ALONG_SPOT(X, n) (X##_ALONG_TERMS ? TERM_SPOT(X, n) : LINE_SPOT(X, n))

// For the `count` terms or lines from `first` on. Any other lanes get zeros.
#define FIND_RUNS(X, first, count)                                                                \
  const int step = ALONG_SPOT(X, 1).offset - ALONG_SPOT(X, 0).offset == 2 ? 2 : 1;                \
  clarray_index starts[LANES]; /* where each run's lane 0 would be */                             \
  INDICES run_of = -1, places[3] = {0, 0, 0};                                                     \
  int runs = 0;                                                                                   \
  ROLLED for (int n = 0; n < min((clarray_index)(count), (clarray_index)LANES); ++n) {            \
    const spot lane = ALONG_SPOT(X, (first) + n);                                                 \
    const clarray_index start = lane.offset - n * step;                                           \
    if (n == 0 || start != starts[runs - 1]) starts[runs++] = start;                              \
    LANE(run_of, n) = runs - 1;                                                                   \
    UNROLLED for (int axis = 0; axis < X##_BOUNDS; ++axis) LANE(places[axis], n) = lane.at[axis]; \
  }

#define GATHER(X, to, other)                                                                               \
  const spot crossing = X##_ALONG_TERMS ? LINE(X, other) : TERM(X, other);                                 \
  INDICES wanted = run_of;                                                                                 \
  UNROLLED for (int axis = 0; axis < X##_BOUNDS; ++axis) {                                                 \
    const INDICES place = places[axis] + crossing.at[axis];                                                \
    wanted |= (place < 0) | (place >= BOUND(X, axis));                                                     \
  }                                                                                                        \
  VECTOR gathered = 0;                                                                                     \
  ROLLED for (int run = 0; run < runs; ++run) {                                                            \
    const clarray_index at = OFFSET(X, crossing.offset, starts[run]);                                      \
    VECTOR values;                                                                                         \
    if (at >= X##_FIRST && at + step * LANES <= X##_FIRST + X##_SIZE) {                                    \
      values = X##_READ_LANES(at);                                                                         \
      if (step == 2) values = (VECTOR)(values.even, X##_READ_LANES(at + LANES).even);                      \
    } else {                                                                                               \
      SUM edge[LANES];                                                                                     \
      ROLLED for (int n = 0; n < LANES; ++n) {                                                             \
        edge[n] = CLARRAY_IS_BELOW(at + n * step - X##_FIRST, X##_SIZE) ? X##_READ_ONE(at + n * step) : 0; \
      }                                                                                                    \
      values = JOIN(vload, LANES)(0, edge);                                                                \
    }                                                                                                      \
    gathered = WHERE(wanted == run) ? values : gathered;                                                   \
  }                                                                                                        \
  to = gathered;
