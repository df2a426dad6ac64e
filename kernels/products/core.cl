// What the two cores, tiles.cl and blocks.cl, share. Each multiplies matrices A, of `rows` by
// `terms`, and B, of `terms` by `columns`. A *line* is a row of A or a column of B.
//
// The host defines the tile's sizes (backend/blas/tile.h), SUM, the type to compute in, and VECTOR,
// which is LANES of those. The arguments after A and B are the rows and the columns of a tile, and
// the terms in a *chunk*. Each chunk has a result of its own, along the output's first axis.
//
// A loader, such as matrices.cl, comes first and hides how the operands lie. With X for A or B:
//   SIZES                declares `matrices`, `rows`, `columns` and `terms`
//   OPEN(matrix)         declares whatever the next three need
//   X_ONE(line, term)    an element, as a SUM
//   X_MANY(line, term)   X_WIDTH elements, as an X_VECTOR
//   X_ADDRESS(line, term)  where an element lies, for a hint to the cache
//   X_ALONG_TERMS        1 if neighbours in memory are consecutive terms, and 0 if they are lines
// A core reads no element outside the matrices.

#define UNROLLED _Pragma("unroll")

#define A_LINES rows
#define B_LINES columns
#define A_CORNER first_row
#define B_CORNER first_column

// Finds a tile's corner, and its terms, which are from `first_term` up to `end_term`.
#define LOCATE(tile, tile_rows, tile_columns)                                               \
  const clarray_index across = (columns + tile_columns - 1) / tile_columns;                 \
  const clarray_index down = (rows + tile_rows - 1) / tile_rows;                            \
  const clarray_index result = tile / (across * down);                                      \
  const clarray_index first_row = tile / across % down * tile_rows;                         \
  const clarray_index first_column = tile % across * tile_columns;                          \
  const clarray_index first_term = result / matrices * (clarray_index)arg4;                 \
  const clarray_index end_term = first_term + min((clarray_index)arg4, terms - first_term); \
  OPEN(result % matrices)

#define INDEX_OF(row, column) ((result * rows + (row)) * columns + (column))

// The driver fuses this where the device can. `fma` would be emulated where it cannot.
#pragma OPENCL FP_CONTRACT ON
VECTOR multiply_add(SUM a, VECTOR b, VECTOR c) { return a * b + c; }
#pragma OPENCL FP_CONTRACT OFF
