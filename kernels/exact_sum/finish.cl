// Writes each total or, with INCREASES, adds it to the output, unless the last word of `sums` has
// been set. With FROM_BINS it is given, and otherwise read from the table. Follows sum.cl.

void NAME(
#if FROM_BINS
    T total,
#else
    int bits,
#endif
    __global const uint* sums, const clarray_index* sums_layout, T* y, const clarray_site* site) {
#if !FROM_BINS
  const T total = LOCAL(total)(sums + site->index * WORDS, bits);
#endif
#if INCREASES
  if (total != 0 && sums[sums_layout[0] - 1] == 0) *y = IS_FLOAT ? *y + total : (T)((U)*y + (U)total);
#else
  *y = total;
#endif
}
