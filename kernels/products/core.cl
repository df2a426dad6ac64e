// What the two cores, tiles.cl and blocks.cl, share. Each multiplies stacks of matrices: A, of `rows`
// by `terms`, and B, of `terms` by `columns`. A *line* is a row of A or a column of B. They read only
// through factors.cl, and use no element outside the matrices.
//
// The host defines the tile's sizes (backend/blas/tile.h), SUM, the type to compute in, and VECTOR,
// which is LANES of those and compares to a MASK. A launch takes a *slab* of the terms, in *chunks*.
// Each chunk has a result of its own, along the output's first axis. With IS_SEGMENTED, each *segment*
// of the columns has a whole stack of results to itself.

#define A_LINES rows
#define B_LINES columns
#define A_CORNER first_row
#define B_CORNER first_column

#define SIZES                                                                                   \
  const clarray_index most_rows = geometry[0], most_columns = geometry[1], chunk = geometry[2]; \
  const clarray_index slab_start = geometry[3], slab_end = geometry[4];                         \
  const clarray_index* segment = geometry + 5;                                                  \
  const clarray_index matrices = geometry[A_STACK_AT];                                          \
  const clarray_index rows = geometry[A_LINES_AT], columns = geometry[B_LINES_AT];

// Finds a tile's corner, and its terms, which are from `first_term` up to `end_term`. Segments are a
// batch of images, so their tiles go down first, and neighbours share the larger factor.
#define LOCATE(tile, tile_rows, tile_columns)                                                     \
  const clarray_index across = (columns + tile_columns - 1) / tile_columns;                       \
  const clarray_index down = (rows + tile_rows - 1) / tile_rows;                                  \
  const clarray_index result = tile / (across * down), matrix = result % matrices;                \
  const clarray_index first_row = (IS_SEGMENTED ? tile : tile / across) % down * tile_rows;       \
  const clarray_index first_column = (IS_SEGMENTED ? tile / down : tile) % across * tile_columns; \
  const clarray_index first_term = slab_start + result / matrices * chunk;                        \
  const clarray_index end_term = first_term + min(chunk, slab_end - first_term);                  \
  OPEN(matrix)

#if IS_SEGMENTED
#define SEGMENT_OF(column) CLARRAY_DIVIDE(column, segment)
#define LEFT_IN_SEGMENT(column) ((SEGMENT_OF(column) + 1) * segment[0] - (column))
#define INDEX_OF(row, column)                      \
  ((result - matrix) * rows * columns + (column) + \
   (SEGMENT_OF(column) * (matrices * rows - 1) + matrix * rows + (row)) * segment[0])
#else
#define LEFT_IN_SEGMENT(column) columns
#define INDEX_OF(row, column) ((result * rows + (row)) * columns + (column))
#endif

// The driver fuses this where the device can. `fma` would be emulated where it cannot.
#pragma OPENCL FP_CONTRACT ON
VECTOR multiply_add(SUM a, VECTOR b, VECTOR c) { return a * b + c; }
#pragma OPENCL FP_CONTRACT OFF
