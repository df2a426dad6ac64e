// Random numbers, which follow philox.cl. Element or vector number `index` comes from block
// `counter + index` alone, so the result does not depend on the launch. It draws INTEGERS, or else
// a vector of four floats or two doubles, NORMAL or uniform.

uint4 LOCAL(block)(ulong key, ulong counter) {
  uint words[4];
  LOCAL(philox)(key, counter, 0, words);
  return (uint4)(words[0], words[1], words[2], words[3]);
}

#if INTEGERS
// mul_hi, which on a CPU is a call that keeps the loop from being vectorised.
static inline ulong LOCAL(high_half)(ulong a, ulong b) {
#if CLARRAY_CPU
  const ulong a0 = (uint)a, a1 = a >> 32, b0 = (uint)b, b1 = b >> 32;
  const ulong first = a1 * b0 + (a0 * b0 >> 32), second = a0 * b1 + (uint)first;
  return a1 * b1 + (first >> 32) + (second >> 32);
#else
  return mul_hi(a, b);
#endif
}

// Scales all 128 bits to the span, so the bias is below 2^-64. A span of 0 means 2^64.
CLARRAY_FLATTEN
ulong LOCAL(below)(ulong key, ulong counter, ulong span) {
  uint words[4];
  LOCAL(philox)(key, counter, 0, words);
  const ulong upper = (ulong)words[1] << 32 | words[0], lower = (ulong)words[3] << 32 | words[2];
  const ulong middle = upper * span;
  const ulong carry = middle + LOCAL(high_half)(lower, span) < middle ? 1 : 0;
  return span == 0 ? upper : LOCAL(high_half)(upper, span) + carry;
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
VECTOR2 LOCAL(normal_pair)(VECTOR2 uniform) {
  const T radius = sqrt(-2 * log(1 - uniform.x));
  return radius * (VECTOR2)(cospi(2 * uniform.y), sinpi(2 * uniform.y));
}

void NAME(ulong key, ulong counter, __global T* y, const clarray_index* layout,
          const clarray_site* site) {
  const uint4 bits = LOCAL(block)(key, counter + site->index);
#if IS_DOUBLE
  double2 values = convert_double2(upsample(bits.yw, bits.xz) >> 11) * 0x1p-53;
  if (NORMAL) values = LOCAL(normal_pair)(values);
  ((__global double2*)y)[site->index] = values;
#else
  float4 values = convert_float4(bits >> 8) * 0x1p-24f;
  if (NORMAL) values = (float4)(LOCAL(normal_pair)(values.lo), LOCAL(normal_pair)(values.hi));
  ((__global float4*)y)[site->index] = values;
#endif
}
#endif
