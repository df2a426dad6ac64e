// Random numbers, which follow philox.cl. Element or vector number `index` comes from block
// `counter + index` alone, so the result does not depend on the launch. It draws INTEGERS, or else
// a vector of four floats or two doubles, NORMAL or uniform.

#if INTEGERS
// Scales all 128 bits to the span, so the bias is below 2^-64. A span of 0 means 2^64.
CLARRAY_FLATTEN
ulong LOCAL(below)(ulong key, ulong counter, ulong span) {
  uint words[4];
  LOCAL(philox)(key, counter, 0, words);
  const ulong upper = (ulong)words[1] << 32 | words[0], lower = (ulong)words[3] << 32 | words[2];
  const ulong middle = upper * span;
  const ulong carry = middle + clarray_mul_hi(lower, span) < middle ? 1 : 0;
  return span == 0 ? upper : clarray_mul_hi(upper, span) + carry;
}

#if CHECKS
// The flags say that `low` has a sign (1), that `high` has one (2), and that `high` is excluded (4).
// The range must lie between `least`, which is not positive, and `most`.
void NAME(ulong key, ulong counter, ulong low, ulong high, ulong flags, ulong least, ulong most,
          ulong* y, const clarray_site* site) {
  const ulong last = high - (flags >> 2);
  const bool is_low_negative = (flags & 1) != 0 && as_long(low) < 0;
  const bool is_last_negative = ((flags & 2) != 0 && as_long(high) < 0) || last > high;
  const bool is_valid = (is_low_negative == is_last_negative ? low <= last : is_low_negative) &&
                        (!is_low_negative || as_long(low) >= as_long(least)) &&
                        (is_last_negative || last <= most);
  if (!is_valid) clarray_fault(site, CLARRAY_FAULT_DISTRIBUTION, site->index, 0);
  *y = is_valid ? low + LOCAL(below)(key, counter + site->index, last - low + 1) : 0;
}
#else
CLARRAY_FLATTEN
void NAME(ulong key, ulong counter, ulong low, ulong span, ulong* y, const clarray_site* site) {
  *y = low + LOCAL(below)(key, counter + site->index, span);
}
#endif
#else
// Box and Muller's transform of two numbers in [0, 1).
CLARRAY_INLINE_ON_CPU
void LOCAL(make_normal)(T* pair) {
  const T radius = sqrt(-2 * log(1 - pair[0])), turn = 2 * pair[1];
  pair[0] = radius * cospi(turn), pair[1] = radius * sinpi(turn);
}

// A CPU vectorises the loop around this only if it has no vectors of its own.
CLARRAY_FLATTEN
void NAME(ulong key, ulong counter, __global T* y, const clarray_index* layout,
          const clarray_site* site) {
  uint words[4];
  LOCAL(philox)(key, counter + site->index, 0, words);
  const int count = 16 / sizeof(T);
  T values[4];
#pragma unroll
  for (int n = 0; n < count; ++n) {
#if IS_DOUBLE
    values[n] = (long)(((ulong)words[2 * n + 1] << 32 | words[2 * n]) >> 11) * 0x1p-53;
#else
    values[n] = (int)(words[n] >> 8) * 0x1p-24f;
#endif
    if (NORMAL && n % 2 == 1) LOCAL(make_normal)(values + n - 1);
  }
#if CLARRAY_CPU
#pragma unroll
  for (int n = 0; n < count; ++n) y[(long)site->index * count + n] = values[n];
#elif IS_DOUBLE
  ((__global double2*)y)[site->index] = (double2)(values[0], values[1]);
#else
  ((__global float4*)y)[site->index] = (float4)(values[0], values[1], values[2], values[3]);
#endif
}
#endif
