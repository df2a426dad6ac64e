// The core (core.cl) with no local memory and no barriers. A work-item computes a tile of at most
// ROWS by COLUMNS by itself, DEPTH terms in each round. It packs those terms into private memory, and
// multiplies them in blocks of ITEM_ROWS by ITEM_COLUMNS, whose sums are vectors in registers.
//
// On a CPU the packed terms fill the caches. On a GPU a tile is one block, and all is in registers.
//
// X_WIDTH is LANES or 1, and its vectors need no alignment. Lines past an edge repeat the last one.

#define VECTORS (ITEM_COLUMNS / LANES)

// Most of a CPU's loops are short, and to unroll or vectorise them would only slow the compile.
#if defined(__clang_major__) && __clang_major__ >= 8
#define ROLLED _Pragma("clang loop unroll(disable) vectorize(disable) interleave(disable)")
#else
#define ROLLED
#endif

// Loops with fixed bounds keep a lone block's arrays in registers.
#if CLARRAY_CPU
#define FOR(i, count, most, step) ROLLED for (int i = 0; i < (count); i += (step))
#else
#define FOR(i, count, most, step) UNROLLED for (int i = 0; i < (most); i += (step)) if (i < (count))
#endif

#define LINE(X, line) LINE_SPOT(X, min(X##_CORNER + (line), X##_LINES - 1))
#define TERM(X, term) TERM_SPOT(X, round + (term))
#define ONE(X, line, term) READ(X, ONE, LINE(X, line), TERM(X, term))
#define MANY(X, line, term) READ(X, MANY, LINE(X, line), TERM(X, term))

// The elements from here to the edge, in the direction of memory.
#define LEFT(X, line, term) (X##_ALONG_TERMS ? depth - (term) : X##_LINES - X##_CORNER - (line))

#define COPY(X, to, line, term)                                                               \
  if (X##_WIDTH > 1 && LEFT(X, line, term) >= LANES) {                                        \
    to = MANY(X, line, term);                                                                 \
  } else {                                                                                    \
    to = 0;                                                                                   \
    FOR(n, min((clarray_index)LEFT(X, line, term), (clarray_index)LANES), LANES, 1) {         \
      ((SUM*)&to)[n] = X##_ALONG_TERMS ? ONE(X, line, (term) + n) : ONE(X, (line) + n, term); \
    }                                                                                         \
  }

// A is packed the way that it lies, since it is read an element at a time. An odd pitch spreads a
// block's terms over the cache.
#if A_ALONG_TERMS
#define A_PITCH (DEPTH / LANES)
#define A_CELL(row, term) ((row) * A_PITCH * LANES + (term))
#else
#define A_PITCH ((ROWS + LANES - 1) / LANES | 1)
#define A_CELL(row, term) ((term) * A_PITCH * LANES + (row))
#endif

// PoCL ignores `prefetch`.
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define HINT(address) __builtin_prefetch((const void*)(size_t)(address))
#else
#define HINT(address) prefetch((__global const uchar*)(address), 1)
#endif
#define CACHE_LINE (int)(64 / sizeof(SUM))

// Asks the cache for one part of the `lines` by `terms` that will be packed next. A part is `share`
// runs of memory.
#define HINT_AT(X, line, lines, term, terms, part, share)                                   \
  if (X##_LINES_AXES + X##_TERMS_AXES == 2)                                                 \
  FOR(i, min(share, (X##_ALONG_TERMS ? lines : terms) - (part) * share), 0, 1) {            \
    const int run = (part) * share + i;                                                     \
    FOR(n, (X##_ALONG_TERMS ? terms : lines) + CACHE_LINE - 1, 0, CACHE_LINE) {             \
      HINT(X##_ARRAY + OFFSET(X, LINE_SPOT(X, (line) + (X##_ALONG_TERMS ? run : n)).offset, \
                              TERM_SPOT(X, (term) + (X##_ALONG_TERMS ? n : run)).offset));  \
    }                                                                                       \
  }

void transpose(VECTOR* square) {
  UNROLLED for (int pass = 1; pass < LANES; pass *= 2) {
    VECTOR next[LANES];
    UNROLLED for (int i = 0; i < LANES / 2; ++i) {
      next[i] = (VECTOR)(square[2 * i].even, square[2 * i + 1].even);
      next[i + LANES / 2] = (VECTOR)(square[2 * i].odd, square[2 * i + 1].odd);
    }
    UNROLLED for (int i = 0; i < LANES; ++i) square[i] = next[i];
  }
}

CLARRAY_FLATTEN
__kernel void clarray_kernel($parameters) {
$unpack
  SIZES
  const clarray_index tile = first_group * (clarray_index)get_local_size(0) + (clarray_index)get_global_id(0);
  LOCATE(tile, most_rows, most_columns)
  if (result >= outer_size / rows / columns) return;
  const int height = min(most_rows, rows - first_row);
  const int width = min(most_columns, columns - first_column);
  const int blocks = (height + ITEM_ROWS - 1) / ITEM_ROWS;
  const int panels = (width + ITEM_COLUMNS - 1) / ITEM_COLUMNS;
  const int a_share = ((A_ALONG_TERMS ? height : DEPTH) + blocks * panels - 1) / (blocks * panels);
  const int b_share = ((B_ALONG_TERMS ? ITEM_COLUMNS : DEPTH) + blocks - 1) / blocks;

  VECTOR a[(A_ALONG_TERMS ? ROWS : DEPTH) * A_PITCH], b[DEPTH][VECTORS], sums[ROWS][COLUMNS / LANES];
  for (clarray_index round = first_term; round < end_term; round += DEPTH) {
    const int depth = min((clarray_index)DEPTH, end_term - round);
    const int next_depth = min((clarray_index)DEPTH, end_term - round - depth);
#if A_ALONG_TERMS && GATHERS(A)
    FOR(t, depth, DEPTH, LANES) {
      FIND_RUNS(A, round + t, depth - t)
      FOR(y, blocks * ITEM_ROWS, ROWS, 1) { GATHER(A, a[y * A_PITCH + t / LANES], y) }
    }
#elif A_ALONG_TERMS
    FOR(y, blocks * ITEM_ROWS, ROWS, 1) {
      FOR(t, depth, DEPTH, LANES) { COPY(A, a[y * A_PITCH + t / LANES], y, t) }
    }
#else
    FOR(t, depth, DEPTH, 1) {
      FOR(y, blocks * ITEM_ROWS, ROWS, LANES) { COPY(A, a[t * A_PITCH + y / LANES], y, t) }
    }
#endif

    FOR(x, width, COLUMNS, ITEM_COLUMNS) {
#if B_ALONG_TERMS && GATHERS(B)
      FOR(t, depth, DEPTH, LANES) {
        FIND_RUNS(B, round + t, depth - t)
        FOR(j, VECTORS, VECTORS, 1) {
          VECTOR square[LANES];
          FOR(line, LANES, LANES, 1) { GATHER(B, square[line], x + j * LANES + line) }
          transpose(square);
          UNROLLED for (int n = 0; n < LANES; ++n) b[t + n][j] = square[n];
        }
      }
#elif GATHERS(B)
      FOR(j, VECTORS, VECTORS, 1) {
        FIND_RUNS(B, first_column + x + j * LANES, width - x - j * LANES)
        FOR(t, depth, DEPTH, 1) { GATHER(B, b[t][j], t) }
      }
#elif B_ALONG_TERMS
      FOR(j, VECTORS, VECTORS, 1) {
        FOR(t, depth, DEPTH, LANES) {
          if (B_WIDTH > 1 && depth - t >= LANES) {
            VECTOR square[LANES];
            UNROLLED for (int n = 0; n < LANES; ++n) square[n] = MANY(B, x + j * LANES + n, t);
            transpose(square);
            UNROLLED for (int n = 0; n < LANES; ++n) b[t + n][j] = square[n];
          } else {
            FOR(n, LANES, LANES, 1) {
              FOR(u, min(depth - t, LANES), LANES, 1) {
                ((SUM*)&b[t + u][j])[n] = ONE(B, x + j * LANES + n, t + u);
              }
            }
          }
        }
      }
#else
      FOR(t, depth, DEPTH, 1) {
        FOR(j, VECTORS, VECTORS, 1) { COPY(B, b[t][j], x + j * LANES, t) }
      }
#endif

      FOR(y, height, ROWS, ITEM_ROWS) {
#if CLARRAY_CPU
        const bool is_last = x + ITEM_COLUMNS >= width;
        const int b_depth = is_last ? next_depth : depth;
        HINT_AT(A, first_row, height, round + DEPTH, next_depth, x / ITEM_COLUMNS * blocks + y / ITEM_ROWS, a_share)
        HINT_AT(B, first_column + (is_last ? 0 : x + ITEM_COLUMNS), ITEM_COLUMNS,
                round + (is_last ? DEPTH : 0), b_depth, y / ITEM_ROWS, b_share)
#endif
        // A CPU's rounds are long, so each is summed apart, which lessens rounding at no cost.
        const bool goes_on = round > first_term;
        VECTOR block[ITEM_ROWS][VECTORS];
        UNROLLED for (int i = 0; i < ITEM_ROWS; ++i) {
          UNROLLED for (int j = 0; j < VECTORS; ++j) {
            block[i][j] = goes_on && !CLARRAY_CPU ? sums[y + i][x / LANES + j] : (VECTOR)0;
          }
        }
        FOR(t, depth, DEPTH, 1) {
          const SUM* factors = (const SUM*)a + A_CELL(y, t);
          UNROLLED for (int i = 0; i < ITEM_ROWS; ++i) {
            UNROLLED for (int j = 0; j < VECTORS; ++j) {
              block[i][j] = multiply_add(factors[A_CELL(i, 0)], b[t][j], block[i][j]);
            }
          }
        }
        UNROLLED for (int i = 0; i < ITEM_ROWS; ++i) {
          UNROLLED for (int j = 0; j < VECTORS; ++j) {
            if (goes_on && CLARRAY_CPU) block[i][j] += sums[y + i][x / LANES + j];
            sums[y + i][x / LANES + j] = block[i][j];
          }
        }
      }
    }
  }

  FOR(y, height, ROWS, 1) {
#if CLARRAY_CPU
    ROLLED for (clarray_index x = 0, count; x < width; x += count) {
      count = min(width - x, LEFT_IN_SEGMENT(first_column + x));
#else
    FOR(x, width, COLUMNS, $width) {
#endif
      const clarray_index index = INDEX_OF(first_row + y, first_column + x);
      const SUM* run = (const SUM*)sums[y] + x;
$finish_run
    }
  }
}
