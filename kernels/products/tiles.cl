// The core (core.cl) for GPUs. A work-group computes a tile of ROWS by COLUMNS, DEPTH terms in each
// round. It fetches the next round's terms into registers while it multiplies from local memory.
//
// A work-item keeps ITEM_ROWS by ITEM_COLUMNS sums, in squares of four that are spread over the
// tile. With several SLICES, that many work-items share the terms of each sum.
//
// LANES is 4. X_WIDTH divides the length that it runs along. Lines past an edge repeat the last
// ones, and terms are padded with zeros in front, so only the first round tests its loads.

#define DOWN (ROWS / ITEM_ROWS)
#define ACROSS (COLUMNS / ITEM_COLUMNS)
#define GROUP (DOWN * ACROSS * SLICES)
#define STEPS (DEPTH / SLICES)
#define A_SIDE ROWS
#define B_SIDE COLUMNS

// The line and term of the group's Nth load. Up to eight neighbours take a run along the terms. Where
// a term is costly to find, a work-item has fewer of them and more lines. Sizes are powers of two, so
// these add up bit by bit.
#define LOADS(X) (X##_SIDE * DEPTH / X##_WIDTH / GROUP)
#define ALONG(X) ((X##_ALONG_TERMS ? DEPTH : X##_SIDE) / X##_WIDTH)
#define OTHER(X) (X##_ALONG_TERMS ? X##_SIDE : DEPTH)
#define LONGEST_RUN(X) (X##_ALONG_TERMS ? 8 : X##_TERMS_AXES > 1 ? 16 : X##_SIDE)
#define RUN_OF(X) (ALONG(X) < LONGEST_RUN(X) ? ALONG(X) : LONGEST_RUN(X))
#define PLACE_ALONG(X, n) (((n) % RUN_OF(X) + (n) / RUN_OF(X) / OTHER(X) * RUN_OF(X)) * X##_WIDTH)
#define PLACE_OTHER(X, n) ((n) / RUN_OF(X) % OTHER(X))
#define LINE(X, n) (X##_ALONG_TERMS ? PLACE_OTHER(X, n) : PLACE_ALONG(X, n))
#define TERM(X, n) (X##_ALONG_TERMS ? PLACE_ALONG(X, n) : PLACE_OTHER(X, n))

// Where a term starts in local memory. The skew sends neighbours' transposed stores to other banks.
#define SKEW(X) (X##_ALONG_TERMS ? 32 / RUN_OF(X) : 0)
#define CELL(X, term) ((term) * X##_SIDE + (term) / X##_WIDTH * SKEW(X))
#define A_BASE 0
#define B_BASE CELL(A, DEPTH)
#define ROUND_SIZE (CELL(A, DEPTH) + CELL(B, DEPTH))
#define ROW_SIZE (GROUP * ITEM_COLUMNS)

#define FIND_LINES(X)                                                                \
  spot X##_lines[LOADS(X)];                                                          \
  UNROLLED for (int i = 0; i < LOADS(X); ++i) {                                      \
    const clarray_index last = X##_LINES - (X##_ALONG_TERMS ? 1 : X##_WIDTH);        \
    const clarray_index line = X##_CORNER + (int)LINE(X, item) + LINE(X, i * GROUP); \
    X##_lines[i] = LINE_SPOT(X, min(line, last));                                    \
  }

#define FETCH(X, is_first)                                                       \
  UNROLLED for (int i = 0; i < LOADS(X); ++i) {                                  \
    const clarray_index term = round + (int)TERM(X, item) + TERM(X, i * GROUP);  \
    const spot found = TERM_SPOT(X, is_first ? max(term, first_term) : term);    \
    X##_next[i] = 0;                                                             \
    if ((!is_first || term >= first_term) & IS_INSIDE(X, X##_lines[i], found)) { \
      X##_next[i] = X##_READ_MANY(OFFSET(X, X##_lines[i].offset, found.offset)); \
    }                                                                            \
  }

#define SCATTER(width) SCATTER_OF(width)
#define SCATTER_OF(width) SCATTER_##width
#define SCATTER_1(to, step, v) to[0] = v
#define SCATTER_2(to, step, v) to[0] = v.x, to[step] = v.y
#define SCATTER_4(to, step, v) SCATTER_2(to, step, v), to[2 * step] = v.z, to[3 * step] = v.w

#define PUT(X)                                                                            \
  UNROLLED for (int i = 0; i < LOADS(X); ++i) {                                           \
    __local SUM* to = (__local SUM*)staged + X##_BASE + CELL(X, TERM(X, item)) +          \
                      LINE(X, item) + (CELL(X, TERM(X, i * GROUP)) + LINE(X, i * GROUP)); \
    if (X##_ALONG_TERMS) {                                                                \
      SCATTER(X##_WIDTH)(to, X##_SIDE, X##_next[i]);                                      \
    } else {                                                                              \
      *(__local X##_VECTOR*)to = X##_next[i];                                             \
    }                                                                                     \
  }

#define RUN $width

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void clarray_kernel($parameters) {
  __local VECTOR staged[(ROUND_SIZE > ROW_SIZE ? ROUND_SIZE : ROW_SIZE) / 4];
$unpack
  SIZES
  const clarray_index tile = first_group + (clarray_index)get_group_id(0);
  LOCATE(tile, ROWS, COLUMNS)

  // Neighbours form a patch, two high by up to eight wide, and so read few distinct vectors.
  const uint item = get_local_id(0) % GROUP;
  const uint wide = ACROSS < 8 ? ACROSS : 8;
  const uint y = item % 2 + item / (2 * wide) % (DOWN / 2) * 2;
  const uint x = item / 2 % wide + item / (wide * DOWN) % (ACROSS / wide) * wide;
  const uint slice = item / (DOWN * ACROSS) % SLICES;
  __local const VECTOR* a_cell = staged + (A_BASE + CELL(A, slice * STEPS)) / 4 + y;
  __local const VECTOR* b_cell = staged + (B_BASE + CELL(B, slice * STEPS)) / 4 + x;

  A_VECTOR A_next[LOADS(A)];
  B_VECTOR B_next[LOADS(B)];
  VECTOR sums[ITEM_ROWS][ITEM_COLUMNS / 4];
  UNROLLED for (int i = 0; i < ITEM_ROWS; ++i) {
    UNROLLED for (int j = 0; j < ITEM_COLUMNS / 4; ++j) sums[i][j] = 0;
  }

  clarray_index round = end_term - (end_term - first_term + DEPTH - 1) / DEPTH * DEPTH;
  FIND_LINES(A)
  FIND_LINES(B)
  FETCH(A, 1)
  FETCH(B, 1)
  do {
    PUT(A)
    PUT(B)
    round += DEPTH;
    if (round < end_term) {  // before the barrier, or a compiler would put the loads off
      FETCH(A, 0)
      FETCH(B, 0)
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED for (int step = 0; step < STEPS; ++step) {
      VECTOR a[ITEM_ROWS / 4], b[ITEM_COLUMNS / 4];
      UNROLLED for (int i = 0; i < ITEM_ROWS / 4; ++i) a[i] = a_cell[CELL(A, step) / 4 + i * DOWN];
      UNROLLED for (int j = 0; j < ITEM_COLUMNS / 4; ++j) b[j] = b_cell[CELL(B, step) / 4 + j * ACROSS];
      UNROLLED for (int i = 0; i < ITEM_ROWS; i += 4) {
        UNROLLED for (int j = 0; j < ITEM_COLUMNS / 4; ++j) {
          sums[i][j] = multiply_add(a[i / 4].x, b[j], sums[i][j]);
          sums[i + 1][j] = multiply_add(a[i / 4].y, b[j], sums[i + 1][j]);
          sums[i + 2][j] = multiply_add(a[i / 4].z, b[j], sums[i + 2][j]);
          sums[i + 3][j] = multiply_add(a[i / 4].w, b[j], sums[i + 3][j]);
        }
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  } while (round < end_term);

  // One row of each work-item at a time passes through local memory, where the slices are added up
  // and neighbours take neighbouring columns.
  UNROLLED for (int i = 0; i < ITEM_ROWS; ++i) {
    UNROLLED for (int j = 0; j < ITEM_COLUMNS / 4; ++j) {
      staged[(slice * DOWN + y) * (COLUMNS / 4) + j * ACROSS + x] = sums[i][j];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED for (uint start = 0; start < DOWN * COLUMNS; start += GROUP * RUN) {
      const uint cell = start + item * RUN;
      const clarray_index row = first_row + (clarray_index)((i / 4 * DOWN + cell / COLUMNS) * 4 + i % 4);
      const clarray_index column = first_column + (clarray_index)(cell % COLUMNS);
      if (cell < DOWN * COLUMNS && row < rows && column < columns) {
        __local const SUM* parts = (__local const SUM*)staged + cell;
        SUM run[RUN];
        UNROLLED for (int n = 0; n < RUN; ++n) {
          run[n] = parts[n];
          UNROLLED for (int other = 1; other < SLICES; ++other) run[n] += parts[other * DOWN * COLUMNS + n];
        }
        const clarray_index index = INDEX_OF(row, column);
$finish_run
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
