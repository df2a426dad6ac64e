// Partitions one row with no barriers. Follows keys.cl.
//
// Each pass finds one more digit of the key that belongs at `kth`, from the highest, until one
// element is left. A last pass moves the lesser, the equal and the greater ones, each in order.

#define MOST_BITS 11
#define BLOCK 64  // keys that are worked out together, in a loop that can be vectorised

// Runs `statement` for each element, whose key's top bits, without the lowest `shift`, are `top`.
#define FOR_EACH_KEY(statement)                                                 \
  for (clarray_index start = 0; start < length; start += BLOCK) {               \
    const int count = min((clarray_index)BLOCK, length - start);                \
    U tops[BLOCK];                                                              \
    for (int n = 0; n < count; ++n) tops[n] = LOCAL(key)(row[start + n]) >> shift; \
    for (int n = 0; n < count; ++n) {                                           \
      const U top = tops[n];                                                    \
      statement;                                                                \
    }                                                                           \
  }

CLARRAY_FLATTEN
void NAME(__global const T* input, __global OUT* output, clarray_index task,
          const clarray_site* site) {
  const clarray_index length = site->numbers[0], kth = site->numbers[1];
  __global const T* row = input + task * length;
  __global OUT* to = output + task * length;

  U found = 0;
  int shift = 8 * sizeof(T);
  clarray_index lesser = 0, equal = length;
  while (shift > 0 && equal > 1) {
    const int bits = min(shift, length >> MOST_BITS ? MOST_BITS : 6);
    const U digits = (U)1 << bits;
    shift -= bits;
    found <<= bits;
    clarray_index counts[1 << MOST_BITS];
    for (U digit = 0; digit < digits; ++digit) counts[digit] = 0;
    FOR_EACH_KEY(if (top - found < digits) ++counts[top - found])
    for (int digit = 0; lesser + (equal = counts[digit]) <= kth; ++digit) lesser += equal, ++found;
  }

  clarray_index next_lesser = 0, next_equal = lesser, next_greater = lesser + equal;
  FOR_EACH_KEY({
    const clarray_index is_lesser = top < found;
    const clarray_index is_greater = top > found;
    const clarray_index place = is_lesser * next_lesser + is_greater * next_greater +
                                (1 - is_lesser - is_greater) * next_equal;
    to[place] = ARGSORT ? (OUT)(start + n) : (OUT)row[start + n];
    next_lesser += is_lesser;
    next_greater += is_greater;
    next_equal += 1 - is_lesser - is_greater;
  })
}
