// Finds where a value goes in a sorted array: before its equals or, with `after`, behind them.
// Follows keys.cl and, with IS_COMPLEX, complex_keys.cl.

void NAME(__global const T* sorted, const clarray_index* layout, T value,
#if IS_COMPLEX
          __global const T* sorted_imag, const clarray_index* imag_layout, T imag,
#endif
          uchar after, long* place, const clarray_site* site) {
  clarray_index first = 0;
  for (clarray_index count = layout[0]; count > 0; count /= 2) {
    const clarray_index at = (first + count / 2) * layout[2];
#if IS_COMPLEX
    const ulong2 keys = LOCAL(pair)(value, imag), others = LOCAL(pair)(sorted[at], sorted_imag[at]);
    const int ties = keys.x == others.x;
    const ulong key = ties ? keys.y : keys.x, other = ties ? others.y : others.x;
#else
    const U key = LOCAL(key)(value), other = LOCAL(key)(sorted[at]);
#endif
    // A branch here would be guessed wrong half of the time.
    first += (count - count / 2) & -(clarray_index)((other < key) | ((other == key) & after));
  }
  *place = first;
}
