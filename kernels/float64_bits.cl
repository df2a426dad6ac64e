// Casts to and from float64 on a device that has no double type. A float64 is the ulong that holds
// its bits. Each result is the one that hardware would give.

#define FRACTION_MASK 0xFFFFFFFFFFFFFul
#define HIDDEN_BIT (1ul << 52)

// `value >> shift`, for a shift from 1 to 63: to nearest even or, if `to_odd`, to odd when inexact.
ulong LOCAL(shift)(ulong value, int shift, bool to_odd) {
  const ulong kept = value >> shift, lost = value << (64 - shift);
  if (to_odd) return kept | (lost != 0 ? 1 : 0);
  return kept + ((lost | (kept & 1)) > 1ul << 63 ? 1 : 0);
}

// Rounding to odd lets the result be rounded again, to float16, as if only once.
float LOCAL(to_float)(ulong bits, bool to_odd) {
  const uint sign = (uint)(bits >> 32) & 0x80000000u;
  const int exponent = (int)((bits >> 52) & 0x7FF) - 1023 + 127;
  const ulong fraction = bits & FRACTION_MASK;
  if (exponent == 1024 + 127 && fraction != 0) return as_float(sign | 0x7FC00000u);
  if (exponent >= 255) return as_float(sign | 0x7F800000u);
  // The hidden bit, and any carry out of the fraction, add to the exponent.
  const int shift = min(29 + max(1 - exponent, 0), 63);
  const uint significand = (uint)LOCAL(shift)(fraction | HIDDEN_BIT, shift, to_odd);
  return as_float(sign | (((uint)max(exponent - 1, 0) << 23) + significand));
}

// The whole part of the absolute value, saturated. NaN gives 0.
ulong LOCAL(to_magnitude)(ulong bits) {
  const int exponent = (int)((bits >> 52) & 0x7FF) - 1023;
  const ulong significand = (bits & FRACTION_MASK) | HIDDEN_BIT;
  if (exponent < 0 || (exponent == 1024 && significand != HIDDEN_BIT)) return 0;
  if (exponent > 63) return ULONG_MAX;
  return (significand << 11) >> (63 - exponent);
}

long LOCAL(to_long)(ulong bits) {
  const ulong magnitude = LOCAL(to_magnitude)(bits), is_negative = bits >> 63;
  const ulong limited = min(magnitude, (ulong)LONG_MAX + is_negative);
  return as_long(is_negative != 0 ? 0 - limited : limited);
}

ulong LOCAL(to_ulong)(ulong bits) {
  return bits >> 63 != 0 ? as_ulong(LOCAL(to_long)(bits)) : LOCAL(to_magnitude)(bits);
}

// magnitude * 2^scale, which is never subnormal or infinite here.
ulong LOCAL(from_parts)(bool is_negative, ulong magnitude, int scale) {
  const ulong sign = is_negative ? 1ul << 63 : 0;
  if (magnitude == 0) return sign;
  const int zeros = (int)clz(magnitude);
  const ulong exponent = (ulong)(63 - zeros + scale + 1023 - 1);
  return sign | ((exponent << 52) + LOCAL(shift)(magnitude << zeros, 11, false));
}

ulong LOCAL(from_float)(float value) {
  const uint bits = as_uint(value), exponent = (bits >> 23) & 0xFF, fraction = bits & 0x7FFFFF;
  if (exponent == 255) return (ulong)(bits >> 31) << 63 | 0x7FFul << 52 | (ulong)fraction << 29;
  return LOCAL(from_parts)(bits >> 31 != 0, exponent > 0 ? fraction | 0x800000 : fraction,
                         max((int)exponent, 1) - 127 - 23);
}

#undef FRACTION_MASK
#undef HIDDEN_BIT
