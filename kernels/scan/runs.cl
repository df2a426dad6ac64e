// Scans the middle axis of an array of shape (outer, length, inner), with no barriers. Follows
// terms.cl.
//
// A *run* is one chunk of up to LANES neighbouring columns, and a work-item takes `batch` runs. It
// sums a block of terms apart from the total so far, so that loads and additions can overlap.

#define BLOCK 8

// Takes ROWS rows, from element `at`.
#define TAKE_ROWS(ROWS)                                                           \
  for (int lane = 0; lane < lanes; ++lane) {                                      \
    ACC sums[ROWS];                                                               \
    _Pragma("unroll") for (int k = 0; k < ROWS; ++k) {                            \
      const ACC term = TERM(at + k * inner + lane);                               \
      sums[k] = k > 0 ? COMBINE(sums[k - 1], term) : term;                        \
    }                                                                             \
    if (!only_totals) {                                                           \
      _Pragma("unroll") for (int k = 0; k < ROWS; ++k) {                          \
        EMIT(at + k * inner + lane, COMBINE(carry[lane], sums[k]));               \
      }                                                                           \
    }                                                                             \
    LOCAL(carry_on)(carry + lane, lost + lane, sums[ROWS - 1]);                   \
  }

CLARRAY_FLATTEN
void NAME(SCAN_ARRAYS, clarray_index task, const clarray_site* site) {
  SCAN_SIZES
  const clarray_index length = numbers[7], runs = numbers[8], batch = numbers[9];
  const clarray_index inner = CLARRAY_CPU && LANES == 1 ? 1 : numbers[10];
  const clarray_index* across = numbers + 11;
  for (clarray_index run = task * batch; run < min(runs, (task + 1) * batch); ++run) {
    const clarray_index band = CLARRAY_DIVIDE(run, across), column = (run - band * across[0]) * LANES;
    const clarray_index outer = CLARRAY_DIVIDE(band, chunks), part = band - outer * chunks[0];
    const int lanes = LANES == 1 ? 1 : (int)min(inner - column, (clarray_index)LANES);
    ACC carry[LANES], lost[LANES];
    for (int lane = 0; lane < lanes; ++lane) carry[lane] = lost[lane] = IDENTITY;
    for (clarray_index earlier = band - part; earlier < band && !only_totals; ++earlier) {
      for (int lane = 0; lane < lanes; ++lane) {
        LOCAL(carry_on)(carry + lane, lost + lane, totals[earlier * inner + column + lane]);
      }
    }
#ifdef PACKS
    const int has_total = chunks[0] > 1 && !only_totals;
    const ACC end = has_total ? min(carry[0] + totals[band], (ACC)capacity) : (ACC)capacity;
#endif

    clarray_index at = (outer * length + part * chunk) * inner + column;
    clarray_index left = min(chunk, length - part * chunk);
    for (; left >= BLOCK; left -= BLOCK, at += BLOCK * inner) {
#if LANES > 1 && defined(__clang_major__) && __clang_major__ >= 8
#pragma clang loop vectorize(assume_safety) interleave_count(1)
#endif
      TAKE_ROWS(BLOCK)
    }
    for (; left > 0; --left, at += inner) TAKE_ROWS(1)
    for (int lane = 0; lane < lanes && only_totals; ++lane) {
      totals[band * inner + column + lane] = carry[lane];
    }
  }
}
