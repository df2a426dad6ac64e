// Elements move as their bits, of type T, and compare by unsigned keys. So no sort needs float
// arithmetic, and none flushes a subnormal or changes a NaN.
//   INFINITY_BITS  those of a float's infinity, or 0 for an integer
//   HAS_SIGN       whether the top bit is a sign
//   DESCENDING     whether greater elements have lesser keys

// NaNs are equal and last in either direction, and the two zeros are equal.
static inline U LOCAL(key)(U bits) {
  const U sign = (U)1 << (8 * sizeof(T) - 1), size = bits & (sign - 1);
#if INFINITY_BITS
  return size > INFINITY_BITS ? 2 * sign - 1 : (bits >= sign) != DESCENDING ? sign - size : sign + size;
#else
  return bits ^ (HAS_SIGN ? sign : 0) ^ (DESCENDING ? 2 * sign - 1 : 0);
#endif
}
