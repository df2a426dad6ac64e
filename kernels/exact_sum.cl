// Sums whose bits do not depend on the order of their terms, from 32-bit integer atomics.
//
// A sum is WORDS words, which start as zeros. One launch takes every float term to find their
// greatest exponent, for the first word. The next, with ADDS, takes them again and adds them as
// fixed-point numbers of that scale, below 2^bits. The second and third words are their integer
// part, and for doubles a fourth is their fraction. If some term is not finite, the second word has
// a bit for each infinity instead, and NaN sets both. With TOTALS, the body reads the sums or,
// with INCREASES, adds them to its output, unless the word after the last sum has been set.

enum { LOCAL(bias) = 2048, LOCAL(not_finite) = 4096 };

// Returns the carry.
uint LOCAL(add_word)(__global uint* word, uint value) {
  return value != 0 && atomic_add(word, value) > ~value;
}

void LOCAL(take_term)(__global uint* sums, clarray_index n, T term, int bits) {
  __global uint* sum = sums + n * WORDS;
  if (term == 0) return;
#if IS_FLOAT
  if (!ADDS) {
    atomic_max(sum, (uint)(isfinite(term) ? ilogb(term) + 1 + LOCAL(bias) : LOCAL(not_finite)));
    return;
  }
  if (sum[0] == LOCAL(not_finite)) {
    if (!isfinite(term)) atomic_or(sum + 1, isnan(term) ? 3u : term > 0 ? 1u : 2u);
    return;
  }
  term = ldexp(term, bits - ((int)sum[0] - LOCAL(bias)));
#endif
#if WORDS == 4
  const uint fraction = convert_uint_sat((term - floor(term)) * 0x1p32f);
  const ulong whole = (ulong)(long)floor(term) + LOCAL(add_word)(sum + 3, fraction);
#elif IS_FLOAT
  const ulong whole = (ulong)(long)rint(term);
#else
  const ulong whole = (ulong)term;
#endif
  LOCAL(add_word)(sum + 1, (uint)(whole >> 32) + LOCAL(add_word)(sum + 2, (uint)whole));
}

#if TOTALS
void NAME(int bits, __global const uint* sums, const clarray_index* sums_layout, T* y,
          const clarray_site* site) {
  __global const uint* sum = sums + site->index * WORDS;
  T total = (T)(long)((ulong)sum[1] << 32 | sum[2]);
#if WORDS == 4
  total += (T)sum[3] * 0x1p-32f;
#endif
#if IS_FLOAT
  const T infinite = sum[1] == 3 ? NAN : sum[1] == 1 ? INFINITY : -INFINITY;
  total = sum[0] == LOCAL(not_finite) ? infinite : ldexp(total, (int)sum[0] - LOCAL(bias) - bits);
#endif
#if INCREASES
  if (total != 0 && sums[sums_layout[0] - 1] == 0) *y = IS_FLOAT ? *y + total : (T)((U)*y + (U)total);
#else
  *y = total;
#endif
}
#endif

