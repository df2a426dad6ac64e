// Gathers from, or with SCATTER writes to, an array of NDIM axes.
//
// Read in C order, the array has shape (before, extent, after), and the selection has shape
// (before, picks, after). `slab` is picks * after. A position of -1 selects nothing.

clarray_index LOCAL(locate)(long position, long extent, long after, long slab,
                            const clarray_index* layout, const clarray_site* site) {
  const clarray_index row = site->index / (clarray_index)slab * (clarray_index)extent;
  clarray_index rest =
      (row + (clarray_index)position) * (clarray_index)after + site->index % (clarray_index)after;
  clarray_index offset = 0;
  for (int axis = NDIM - 1; axis > 0; --axis) {
    offset += rest % layout[1 + axis] * layout[1 + NDIM + axis];
    rest /= layout[1 + axis];
  }
  return offset + rest * layout[1 + NDIM];
}

#if SCATTER
void NAME(long position, long extent, long after, long slab, T value, __global T* array,
          const clarray_index* layout, const clarray_site* site) {
  if (position >= 0) array[LOCAL(locate)(position, extent, after, slab, layout, site)] = value;
}
#else
void NAME(long position, long extent, long after, long slab, __global const T* array,
          const clarray_index* layout, T* value, const clarray_site* site) {
  *value = position >= 0 ? array[LOCAL(locate)(position, extent, after, slab, layout, site)] : 0;
}
#endif
