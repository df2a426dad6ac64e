// Sums whose bits do not depend on the order of their terms, from 32-bit integer atomics.
//
// A sum is WORDS words in the address space SPACE, which start as zeros. First it sees every float
// term, and keeps their greatest exponent in its first word. Then it adds them as fixed-point numbers
// of that scale, below 2^bits. The second and third words are their integer part, and for doubles a
// fourth is their fraction. If some term is not finite, the second word has a bit for each infinity
// instead, and NaN sets both. With IS_ALONE, no other work-item touches the sum.

enum { LOCAL(bias) = 2048, LOCAL(not_finite) = 4096 };

// A term on its way to a bin: see bins.cl.
typedef struct __attribute__((aligned(sizeof(T) > 4 ? 16 : 8))) {
  uint slot;
  T term;
} LOCAL(record);

// Returns what the word held.
static inline uint LOCAL(fetch_add)(SPACE uint* word, uint value) {
#if IS_ALONE
  return (*word += value) - value;
#else
  return atomic_add(word, value);
#endif
}

// Returns the carry.
static inline uint LOCAL(add_word)(SPACE uint* word, uint value) {
  return (IS_ALONE || value != 0) && LOCAL(fetch_add)(word, value) > ~value;
}

#if IS_FLOAT
// These two do the usual cases by their bits, as a CPU's `ilogb` and `ldexp` are slow calls.
#if WORDS == 4
#define EXPONENT_FIELD(x) ((int)(as_ulong(x) >> 52) & 2047)
#define POWER_OF_TWO(n) as_double((ulong)((n) + 1023) << 52)
enum { LOCAL(most_exponent) = 1023 };
#else
#define EXPONENT_FIELD(x) ((int)(as_uint(x) >> 23) & 255)
#define POWER_OF_TWO(n) as_float((uint)((n) + 127) << 23)
enum { LOCAL(most_exponent) = 127 };
#endif

static inline int LOCAL(exponent)(T x) {
  return EXPONENT_FIELD(x) != 0 ? EXPONENT_FIELD(x) - LOCAL(most_exponent) : ilogb(x);
}

static inline T LOCAL(scaled)(T x, int n) {
  return abs(n) < LOCAL(most_exponent) ? x * POWER_OF_TWO(n) : ldexp(x, n);
}

#undef EXPONENT_FIELD
#undef POWER_OF_TWO
#endif

static inline void LOCAL(see_term)(SPACE uint* sum, T term) {
#if IS_FLOAT
  const uint scale = isfinite(term) ? LOCAL(exponent)(term) + 1 + LOCAL(bias) : LOCAL(not_finite);
#if IS_ALONE
  *sum = max(*sum, scale);
#else
  atomic_max(sum, scale);
#endif
#endif
}

static inline void LOCAL(add_term)(SPACE uint* sum, T term, int bits) {
#if IS_FLOAT
  if (sum[0] == LOCAL(not_finite)) {
    const uint infinities = isfinite(term) ? 0 : isnan(term) ? 3 : term > 0 ? 1 : 2;
#if IS_ALONE
    sum[1] |= infinities;
#else
    if (infinities != 0) atomic_or(sum + 1, infinities);
#endif
    return;
  }
  term = LOCAL(scaled)(term, bits - ((int)sum[0] - LOCAL(bias)));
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

static inline T LOCAL(total)(SPACE const uint* sum, int bits) {
  T total = (T)(long)((ulong)sum[1] << 32 | sum[2]);
#if WORDS == 4
  total += (T)sum[3] * 0x1p-32f;
#endif
#if IS_FLOAT
  if (sum[0] == LOCAL(not_finite)) return sum[1] == 3 ? NAN : sum[1] == 1 ? INFINITY : -INFINITY;
  total = LOCAL(scaled)(total, sum[0] != 0 ? (int)sum[0] - LOCAL(bias) - bits : 0);
#endif
  return total;
}
