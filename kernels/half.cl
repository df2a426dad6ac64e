// float16, which follows the prelude. `half` is only a storage type: its values are held as floats.

#if CLARRAY_CPU
// The driver's conversions would keep a loop from being vectorised, so these are plain arithmetic.

float clarray_half_from_bits(ushort bits) {
  const uint shifted = (uint)(bits & 0x7fff) << 13;
  const float small = as_float(shifted + 0x38800000) - 0x1p-14f;
  const float large = as_float(shifted + (shifted < 0x0f800000 ? 0x38000000 : 0x70000000));
  return as_float(as_uint(shifted < 0x00800000 ? small : large) | (uint)(bits & 0x8000) << 16);
}

// Rounds to the nearest float16: adding the carrier leaves only the bits that one has.
float clarray_float_to_half(float value) {
  const float carrier = as_float(max(as_uint(value) & 0x7f800000, 0x38800000u)) * 0x1.8p13f;
  return copysign(fabs(value) >= 65520.0f ? INFINITY : (value + carrier) - carrier, value);
}

ushort clarray_half_bits(float value) {
  const float size = fabs(clarray_float_to_half(value));
  const uint small = as_uint(size + 0x1p-14f) - 0x38800000;
  const uint large = as_uint(size) - (size < INFINITY ? 0x38000000 : 0x70000000);
  return (ushort)((size < 0x1p-14f ? small : large) >> 13 | (as_uint(value) >> 16 & 0x8000));
}

#define CLARRAY_LOAD_HALF(pointer) clarray_half_from_bits(*(__global const ushort*)(pointer))
#define CLARRAY_STORE_HALF(value, pointer) (*(__global ushort*)(pointer) = clarray_half_bits(value))

#else

float clarray_half_from_bits(ushort bits) { return vload_half(0, (half*)&bits); }

ushort clarray_half_bits(float value) {
  ushort bits;
  vstore_half_rte(value, 0, (half*)&bits);
  return bits;
}

float clarray_float_to_half(float value) { return clarray_half_from_bits(clarray_half_bits(value)); }

#define CLARRAY_LOAD_HALF(pointer) vload_half(0, pointer)
#define CLARRAY_STORE_HALF(value, pointer) vstore_half_rte(value, 0, pointer)

// A driver may split a vector of halves into single accesses, so it moves as integers.
#define CLARRAY_HALF_VECTORS(N)                                         \
  float##N clarray_load_half##N(__global const half* pointer) {         \
    const ushort##N bits = *(__global const ushort##N*)pointer;         \
    return vloada_half##N(0, (const half*)&bits);                       \
  }                                                                     \
  void clarray_store_half##N(float##N values, __global half* pointer) { \
    ushort##N bits;                                                     \
    vstorea_half##N##_rte(values, 0, (half*)&bits);                     \
    *(__global ushort##N*)pointer = bits;                               \
  }
CLARRAY_HALF_VECTORS(2)
CLARRAY_HALF_VECTORS(4)
CLARRAY_HALF_VECTORS(8)

#endif

#if CLARRAY_FP64
float clarray_double_to_half(double value) {
  ushort bits;
  vstore_half_rte(value, 0, (half*)&bits);
  return clarray_half_from_bits(bits);
}
#endif
