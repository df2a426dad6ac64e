// A sum of floats whose bits do not depend on the order of its terms, from 32-bit integer atomics.
//
// A sum is WORDS words, which start as zeros. One launch announces every term, which leaves the
// greatest exponent in the first word. The next adds the terms as fixed-point numbers of that
// scale, below 2^bits. The second and third words are their integer part, and for doubles a fourth
// is their fraction. If some term is not finite, the second word has a bit for each infinity
// instead, and NaN sets both.

enum { LOCAL(bias) = 2048, LOCAL(not_finite) = 4096 };

void LOCAL(announce_term)(__global uint* sum, T term) {
  atomic_max(sum, (uint)(isfinite(term) ? ilogb(term) + 1 + LOCAL(bias) : LOCAL(not_finite)));
}

// Returns the carry.
uint LOCAL(add_word)(__global uint* word, uint value) {
  return value != 0 && atomic_add(word, value) > ~value;
}

void LOCAL(add_term)(__global uint* sum, T term, int bits) {
  if (sum[0] == LOCAL(not_finite)) {
    if (!isfinite(term)) atomic_or(sum + 1, isnan(term) ? 3u : term > 0 ? 1u : 2u);
    return;
  }
  const T scaled = ldexp(term, bits - ((int)sum[0] - LOCAL(bias)));
#if WORDS == 4
  const uint fraction = convert_uint_sat((scaled - floor(scaled)) * 0x1p32f);
  const ulong whole = (ulong)(long)floor(scaled) + LOCAL(add_word)(sum + 3, fraction);
#else
  const ulong whole = (ulong)(long)rint(scaled);
#endif
  LOCAL(add_word)(sum + 1, (uint)(whole >> 32) + LOCAL(add_word)(sum + 2, (uint)whole));
}

#if TOTALS
void NAME(int bits, __global const uint* sums, const clarray_index* sums_layout, T* total,
          const clarray_site* site) {
  __global const uint* sum = sums + site->index * WORDS;
  T scaled = (T)(long)((ulong)sum[1] << 32 | sum[2]);
#if WORDS == 4
  scaled += (T)sum[3] * 0x1p-32f;
#endif
  *total = sum[0] != LOCAL(not_finite) ? ldexp(scaled, (int)sum[0] - LOCAL(bias) - bits)
           : sum[1] == 3               ? NAN
           : sum[1] == 1               ? INFINITY
                                       : -INFINITY;
}
#endif

