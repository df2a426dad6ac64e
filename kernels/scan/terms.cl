// What the two shapes of a scan, tiles.cl and runs.cl, share. Each kind of scan defines
//   IN, OUT              the types of the arrays' elements
//   ACC, IDENTITY        the type of a running total, and the total of no terms
//   COMBINE(a, b)        joins two totals
//   TERM(i)              the total of `input[i]` alone
//   EMIT(i, total)       takes the total up to and including element i
//   IS_COMPENSATED       whether totals are float sums, whose rounding errors are worth keeping
//   IS_SCALED            whether they are float products, for which see below
//
// No work-group waits for another, so a row that is cut into `chunks` takes two launches. The first,
// with `only_totals`, finds each chunk's total. In the second, a chunk starts from those before it.

#if IS_SCALED
// A product is a fraction and a power of two. Otherwise one stretch of a row could overflow where no
// product from the row's start does.
ACC LOCAL(split)(T value) {
  int exponent;
  const T fraction = frexp(value, &exponent);
  return (ACC)(fraction, (T)exponent);
}

ACC LOCAL(multiply)(ACC a, ACC b) {
  const T fraction = a.x * b.x;
  const int is_low = fabs(fraction) < 0.5f;
  return (ACC)(is_low ? 2 * fraction : fraction, a.y + b.y - is_low);
}

T LOCAL(join)(ACC a) { return ldexp(a.x, (int)clamp(a.y, (T)-4096, (T)4096)); }
#endif

// Adds a block's total to a row's. `lost` is what rounding has left out of that so far.
static inline void LOCAL(carry_on)(ACC* carry, ACC* lost, ACC block) {
#if IS_COMPENSATED
  const ACC term = block + *lost, sum = *carry + term;
  *lost = isfinite(sum) ? term - (sum - *carry) : IDENTITY;
  *carry = sum;
#else
  *carry = COMBINE(*carry, block);
#endif
}

#define SCAN_ARRAYS \
  __global const IN* input, __global const OUT* source, __global uint* words, __global OUT* output

#define SCAN_SIZES                                                             \
  const clarray_index* numbers = site->numbers;                                \
  const clarray_index only_totals = numbers[0], capacity = numbers[1];         \
  const clarray_index size = numbers[2], chunk = numbers[3];                   \
  const clarray_index* chunks = numbers + 4;                                   \
  __global ACC* totals = (__global ACC*)words;
