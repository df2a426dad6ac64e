// The loader (core.cl) for stacks of matrices with any strides. A and B are raw arguments with the
// same BATCH_AXES leading axes. The host defines X_ALONG_TERMS, X_WIDTH and X_VECTOR, and also
//   X_IS_DENSE                        1 if neighbours in memory have a stride of one
//   X_READ_ONE(at), X_READ_MANY(at)   the elements at an offset

#define LENGTH(layout, axis) layout[1 + (axis)]
#define STRIDE(layout, axis) layout[3 + BATCH_AXES + (axis)]

#define SIZES                                                                      \
  clarray_index matrices = 1;                                                      \
  for (int axis = 0; axis < BATCH_AXES; ++axis) matrices *= LENGTH(layout0, axis); \
  const clarray_index rows = LENGTH(layout0, BATCH_AXES);                          \
  const clarray_index terms = LENGTH(layout1, BATCH_AXES);                         \
  const clarray_index columns = LENGTH(layout1, BATCH_AXES + 1);

#define OPEN(matrix)                                                            \
  clarray_index A_start = offset_0, B_start = offset_1, rest = matrix;          \
  for (int axis = BATCH_AXES - 1; axis >= 0; --axis) {                          \
    const clarray_index place = axis > 0 ? rest % LENGTH(layout0, axis) : rest; \
    A_start += place * STRIDE(layout0, axis);                                   \
    B_start += place * STRIDE(layout1, axis);                                   \
    rest /= LENGTH(layout0, axis);                                              \
  }

#define A_LINE_STRIDE STRIDE(layout0, BATCH_AXES)
#define A_TERM_STRIDE STRIDE(layout0, BATCH_AXES + 1)
#define B_TERM_STRIDE STRIDE(layout1, BATCH_AXES)
#define B_LINE_STRIDE STRIDE(layout1, BATCH_AXES + 1)

#define OFFSET(X, line, term)                                                      \
  (X##_start + (line) * (X##_IS_DENSE && !X##_ALONG_TERMS ? 1 : X##_LINE_STRIDE) + \
   (term) * (X##_IS_DENSE && X##_ALONG_TERMS ? 1 : X##_TERM_STRIDE))

#define A_ONE(line, term) A_READ_ONE(OFFSET(A, line, term))
#define B_ONE(line, term) B_READ_ONE(OFFSET(B, line, term))
#define A_MANY(line, term) A_READ_MANY(OFFSET(A, line, term))
#define B_MANY(line, term) B_READ_MANY(OFFSET(B, line, term))
#define A_ADDRESS(line, term) (arg0 + OFFSET(A, line, term))
#define B_ADDRESS(line, term) (arg1 + OFFSET(B, line, term))
