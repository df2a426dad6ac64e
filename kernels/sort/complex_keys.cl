// A complex number compares by two keys. Follows keys.cl. With WORDS, the body writes them for
// sorts: in one word, or in two with the lesser first.

// Those with a NaN go last: where it is the imaginary part, then the real part, then both.
static inline ulong2 LOCAL(pair)(T real, T imag) {
  const U x = LOCAL(key)(real), y = LOCAL(key)(imag), nan_key = (T)-1;
  const U nans = 2 * (x == nan_key) + (y == nan_key);
  return (ulong2)(nans == 0 ? x : nan_key - 3 + nans, nans == 1 ? x : y);
}

#if WORDS == 1
void NAME(T real, T imag, ulong* both, const clarray_site* site) {
  const ulong2 pair = LOCAL(pair)(real, imag);
  *both = pair.x << 32 | pair.y;
}
#elif WORDS == 2
void NAME(T real, T imag, ulong* minor, ulong* major, const clarray_site* site) {
  const ulong2 pair = LOCAL(pair)(real, imag);
  *major = pair.x;
  *minor = pair.y;
}
#endif
