// PACKS eight bytes, taken as one little-endian word, into the bits of a byte, or UNPACKS them, or else
// reverses the bytes of a word. With `is_big`, the first of the eight goes with the top bit.

#define ONES 0x0101010101010101UL
#define RISING 0x8040201008040201UL  // byte n has bit n
#define FALLING 0x0102040810204080UL

// One in each byte that is not zero.
static inline ulong LOCAL(truths)(ulong word) {
  return (((word & 127 * ONES) + 127 * ONES | word) >> 7) & ONES;
}

#if PACKS
void NAME(ulong word, uchar is_big, uchar* y, const clarray_site* site) {
  *y = (uchar)(LOCAL(truths)(word) * (is_big ? RISING : FALLING) >> 56);
}
#elif UNPACKS
void NAME(uchar byte, uchar is_big, ulong* y, const clarray_site* site) {
  *y = LOCAL(truths)(byte * ONES & (is_big ? FALLING : RISING));
}
#else
void NAME(T word, uchar is_big, T* y, const clarray_site* site) {
  U swapped = 0;
#pragma unroll
  for (int n = 0; n < (int)sizeof(T); ++n) swapped = swapped << 8 | ((U)word >> 8 * n & 255);
  *y = (T)swapped;
}
#endif

#undef ONES
#undef RISING
#undef FALLING
