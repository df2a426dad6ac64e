// How the cores read their factors (backend/blas/factor.h). A is the raw argument 0 and B is 1. With
// X for either, the host defines
//   X_STACK_AT, X_LINES_AT, X_TERMS_AT   where each walk's numbers start, and X_BOUNDS_AT likewise
//   X_STACK_AXES, X_LINES_AXES, X_TERMS_AXES, X_BOUNDS   how many there are
//   X_ALONG_TERMS   1 if neighbours in memory are consecutive terms, and 0 if they are lines
//   X_IS_DENSE      1 if those have a stride of one
//   X_IS_GATHERED   1 if a run of them can jump, or meet padding
//   X_READ_ONE(at), X_READ_MANY(at)   a SUM, and an X_VECTOR of X_WIDTH of them, at an offset
//   X_READ_LANES(at)                  a VECTOR there, if it is gathered
//
// The *spots* of a line and of a term add up to that of their element.

#define UNROLLED _Pragma("unroll")

typedef struct {
  clarray_index offset, at[3];
} spot;

// A walk's numbers are its length and its first axis's stride. Each other axis has its length as a
// divisor, its stride, and then where it starts and how far it steps along a bounded axis.
#define DEFINE_WALK(name, AT, AXES, IS_DENSE, BOUNDS)                                       \
  spot name(clarray_index index, const clarray_index* numbers) {                            \
    spot found = {0, {0, 0, 0}};                                                            \
    UNROLLED for (int axis = AXES - 1; axis > 0; --axis) {                                  \
      const clarray_index* own = numbers + AT + 6 * axis - 4;                               \
      const clarray_index rest = CLARRAY_DIVIDE(index, own), place = index - rest * own[0]; \
      found.offset += place * (IS_DENSE && axis == AXES - 1 ? 1 : own[3]);                  \
      if (BOUNDS > 0) found.at[axis - 1] = own[4] + place * own[5];                         \
      index = rest;                                                                         \
    }                                                                                       \
    found.offset += index * (IS_DENSE && AXES == 1 ? 1 : numbers[AT + 1]);                  \
    return found;                                                                           \
  }
#define DEFINE_WALKS(X)                                                                            \
  DEFINE_WALK(X##_matrix, X##_STACK_AT, X##_STACK_AXES, 0, 0)                                      \
  DEFINE_WALK(X##_line, X##_LINES_AT, X##_LINES_AXES, X##_IS_DENSE & !X##_ALONG_TERMS, X##_BOUNDS) \
  DEFINE_WALK(X##_term, X##_TERMS_AT, X##_TERMS_AXES, X##_IS_DENSE & X##_ALONG_TERMS, X##_BOUNDS)
DEFINE_WALKS(A)
DEFINE_WALKS(B)

#define A_ARRAY arg0
#define B_ARRAY arg1
#define A_FIRST offset_0
#define B_FIRST offset_1
#define A_SIZE layout0[0]
#define B_SIZE layout1[0]

#define OPEN(matrix)                                                          \
  const clarray_index A_start = offset_0 + A_matrix(matrix, geometry).offset; \
  const clarray_index B_start = offset_1 + B_matrix(matrix, geometry).offset;

#define LINE_SPOT(X, line) X##_line(line, geometry)
#define TERM_SPOT(X, term) X##_term(term, geometry)

// The numbers for the bounds are the factor's origin, and then each bounded axis's length.
#define OFFSET(X, one, other) (X##_start + geometry[X##_BOUNDS_AT] + (one) + (other))
#define BOUND(X, axis) geometry[X##_BOUNDS_AT + (axis < X##_BOUNDS ? 1 + axis : 0)]
#define IS_WITHIN(X, axis, at) (axis >= X##_BOUNDS || CLARRAY_IS_BELOW(at, BOUND(X, axis)))
#define IS_INSIDE(X, one, other)                                                                 \
  (IS_WITHIN(X, 0, (one).at[0] + (other).at[0]) & IS_WITHIN(X, 1, (one).at[1] + (other).at[1]) & \
   IS_WITHIN(X, 2, (one).at[2] + (other).at[2]))

#define READ(X, HOW, one, other) \
  (IS_INSIDE(X, one, other) ? X##_READ_##HOW(OFFSET(X, (one).offset, (other).offset)) : 0)
