// Packs the positions that a mask selects or, with TAKES_VALUES, the elements of `source` there. It is
// a scan of the mask (terms.cl), in which each true element's running count says where it goes.

#define PACKS
#define ACC T
#define IDENTITY 0
#define IS_COMPENSATED 0
#define IS_SCALED 0
#define COMBINE(a, b) ((a) + (b))
#define TERM(i) (ACC)(input[i] != 0)

#if TAKES_VALUES
#define SELECTED(i) source[i]
#else
#define SELECTED(i) (i)
#endif

#if CLARRAY_CPU
// A branch on the mask would be mispredicted. So a false element is written too, where the chunk's next
// true one will overwrite it, if there is one before `end`.
#define EMIT(i, total) \
  if ((total) - TERM(i) < end) output[(total) - TERM(i)] = SELECTED(i)
#else
#define EMIT(i, total) \
  if (input[i] && (total) - 1 < (ACC)capacity) output[(total) - 1] = SELECTED(i)
#endif
