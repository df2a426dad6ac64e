// Moves elements between a selection and an array of NDIM axes. Follows position.cl.

static inline clarray_index LOCAL(locate)(long position, const clarray_index* layout,
                                          const clarray_site* site) {
  clarray_index rest = LOCAL(reach)(position, site), offset = 0;
  for (int axis = NDIM - 1; axis > 0; --axis) {
    offset += rest % layout[1 + axis] * layout[1 + NDIM + axis];
    rest /= layout[1 + axis];
  }
  return offset + rest * layout[1 + NDIM];
}

#if SCATTERS
// PUT(place, value) assigns, or else joins the value to what is there.
void NAME(long index, uchar goes_ahead, T value, __global T* array, const clarray_index* layout,
          const clarray_site* site) {
  const long position = LOCAL(position)(index, site->numbers[0], site);
  if (position >= 0 && goes_ahead) PUT(array[LOCAL(locate)(position, layout, site)], value);
}
#elif PULLS
// An assignment from the side of its target: each element fetches the value that has claimed it.
void NAME(uint claim, uint is_bad, __global const T* values, const clarray_index* layout, T* element,
          const clarray_site* site) {
  if (claim != 0 && !is_bad) *element = values[LOCAL(locate)(claim - 1, layout, site)];
}
#else
void NAME(long index, __global const T* array, const clarray_index* layout, T* value,
          const clarray_site* site) {
  const long position = LOCAL(position)(index, site->numbers[0], site);
  *value = position >= 0 ? array[LOCAL(locate)(position, layout, site)] : (T)0;
}
#endif
