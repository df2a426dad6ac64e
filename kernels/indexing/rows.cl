// Gathers long rows of a contiguous array in two steps, so that a CPU copies each in vectors. The first
// finds how far each row lies from its place in the result, and the second MOVES it. Follows position.cl.

#if MOVES
void NAME(long shift, __global const T* array, const clarray_index* layout, T* value,
          const clarray_site* site) {
  *value = shift != LONG_MIN ? array[shift + site->index] : (T)0;
}
#else
void NAME(long index, long length, long* shift, const clarray_site* site) {
  const long position = LOCAL(position)(index, site->numbers[0], site);
  *shift = position >= 0 ? (LOCAL(reach)(position, site) - site->index) * length : LONG_MIN;
}
#endif
