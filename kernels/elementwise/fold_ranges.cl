// Folds a range of terms into each total, in order. Follows indexing/position.cl.
//
// The terms have shape (before, length, after), and the totals (before, ranges, after). A launch
// takes only what lies in [first, last), which bounds its loop. Here each term stands for 2^`shift`
// of those that `start` and `end` count, and only whole ones are taken. With `block`, a power of two,
// aligned runs of that many are left to a later launch.
//   TERM, TOTAL     the types of the terms in memory, and of a total
//   STEP(total, i)  the total after `terms[i]`
//   EMIT(total, i)  if there is one, stores it in `running`, which is like the terms

void NAME(long start, long end, long first, long last, int shift, long block,
          __global const TERM* terms, const clarray_index* terms_layout,
#ifdef EMIT
          __global TERM* running, const clarray_index* running_layout,
#endif
          TOTAL* result, const clarray_site* site) {
  const clarray_index low = clamp(((start - 1) >> shift) + 1, first, last);
  const clarray_index high = clamp(end >> shift, first, last);
  if (low >= high) return;
  const long gap = (low + block - 1) & -block, gap_end = high & -block;
  const clarray_index origin = LOCAL(reach)(0, site), after = site->numbers[1];
  TOTAL total = *result;
  for (clarray_index at = low; at < high;) {
    if (at == gap && gap < gap_end) {
      at = gap_end;
      continue;
    }
    total = STEP(total, origin + at * after);
#ifdef EMIT
    EMIT(total, origin + at * after);
#endif
    ++at;
  }
  *result = total;
}
