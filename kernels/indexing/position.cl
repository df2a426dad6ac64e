// Turns an index, which may count from the end, into a position along an axis.

// -1 if it is out of range.
static inline long LOCAL(wrap)(long index, long extent) {
  const long wrapped = index < 0 ? index + extent : index;
  return (ulong)wrapped < (ulong)extent ? wrapped : -1;
}

// The same, but that is also a fault.
static inline long LOCAL(position)(long index, long extent, const clarray_site* site) {
  const long position = LOCAL(wrap)(index, extent);
  if (position < 0) clarray_fault(site, CLARRAY_FAULT_INDEX, index, extent);
  return position;
}

#ifdef CLARRAY_GEOMETRY
// A body runs over an array of shape (before, picks, after), and reaches into one of shape (before,
// extent, after). This counts through the second in C order, to this element's `position`.
static inline clarray_index LOCAL(reach)(long position, const clarray_site* site) {
  const clarray_index extent = site->numbers[0], *after = site->numbers + 1, *slab = after + 3;
#if CLARRAY_CPU  // which waits for more cache misses at once if the loop is short
  if (after[0] == 1 && site->index < slab[0]) return (clarray_index)position;
#endif
  const clarray_index rest = site->index - CLARRAY_DIVIDE(site->index, after) * after[0];
  return (CLARRAY_DIVIDE(site->index, slab) * extent + (clarray_index)position) * after[0] + rest;
}
#endif
