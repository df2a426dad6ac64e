// float16, which follows the prelude. `half` is only a storage type: its values are held as floats.
//
// The drivers' conversions go through memory. That is slow on a GPU if the memory is private, and
// on a CPU it keeps a loop from being vectorised, so those cases are plain arithmetic instead.

float clarray_half_from_bits(ushort bits) {
  const uint shifted = (uint)(bits & 0x7fff) << 13;
  const float small = as_float(shifted + 0x38800000) - 0x1p-14f;
  const float large = as_float(shifted + (shifted < 0x0f800000 ? 0x38000000 : 0x70000000));
  return as_float(as_uint(shifted < 0x00800000 ? small : large) | (uint)(bits & 0x8000) << 16);
}

// Rounds to the nearest float16.
float clarray_float_to_half(float value) {
#ifdef __EMBEDDED_PROFILE__  // its additions may round toward zero
  ushort bits;
  vstore_half_rte(value, 0, (half*)&bits);
  return clarray_half_from_bits(bits);
#else
  // Adding this leaves only the bits that a float16 has.
  const float carrier = as_float(max(as_uint(value) & 0x7f800000, 0x38800000u)) * 0x1.8p13f;
  return copysign(fabs(value) >= 65520.0f ? INFINITY : (value + carrier) - carrier, value);
#endif
}

ushort clarray_half_bits(float value) {
  const float size = fabs(clarray_float_to_half(value));
  const uint small = as_uint(size + 0x1p-14f) - 0x38800000;
  const uint large = as_uint(size) - (size < INFINITY ? 0x38000000 : 0x70000000);
  return (ushort)((size < 0x1p-14f ? small : large) >> 13 | (as_uint(value) >> 16 & 0x8000));
}

#if CLARRAY_FP64
float clarray_double_to_half(double value) {
  ushort bits;
  vstore_half_rte(value, 0, (half*)&bits);
  return clarray_half_from_bits(bits);
}
#endif

#if CLARRAY_CPU
#define CLARRAY_LOAD_HALF(pointer) clarray_half_from_bits(*(__global const ushort*)(pointer))
#define CLARRAY_STORE_HALF(value, pointer) (*(__global ushort*)(pointer) = clarray_half_bits(value))
#else
#define CLARRAY_LOAD_HALF(pointer) vload_half(0, pointer)
#define CLARRAY_STORE_HALF(value, pointer) vstore_half_rte(value, 0, pointer)
#endif
