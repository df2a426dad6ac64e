// Random numbers, which follow philox.cl. Element or vector number `index` comes from block
// `counter + index` alone, so the result does not depend on the launch. It draws INTEGERS, or else
// a vector of four floats or two doubles, NORMAL or uniform.

uint4 LOCAL(block)(ulong key, ulong counter) {
  uint words[4];
  LOCAL(philox)(key, counter, 0, words);
  return (uint4)(words[0], words[1], words[2], words[3]);
}

#if INTEGERS
// Scales all 128 bits to the span, so the bias is below 2^-64. A span of 0 means 2^64.
void NAME(ulong key, ulong counter, ulong low, ulong span, ulong* y, const clarray_site* site) {
  const uint4 bits = LOCAL(block)(key, counter + site->index);
  const ulong upper = upsample(bits.y, bits.x), lower = upsample(bits.w, bits.z);
  const ulong middle = upper * span;
  const ulong carry = middle + mul_hi(lower, span) < middle ? 1 : 0;
  *y = low + (span == 0 ? upper : mul_hi(upper, span) + carry);
}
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
