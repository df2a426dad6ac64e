// Raises a 32-bit element to a value if GREATEST, and else lowers it, whatever the order of the calls.
// With IS_SERIAL, one work-item makes them all.

#if GREATEST
#define OUTWARD atomic_max
#define INWARD atomic_min
#else
#define OUTWARD atomic_min
#define INWARD atomic_max
#endif

static inline void LOCAL(put)(__global T* place, T value) {
#if IS_SERIAL
  const T old = *place;
  const int keeps = (GREATEST ? old >= value : old <= value) | (IS_FLOAT && old != old);
  *place = keeps ? old : value;
#elif IS_FLOAT
  // The bits of floats with no minus sign rise as ints do, and those of the rest fall as uints rise.
  // A NaN takes the bits that beat all others.
  const int bits = !isnan(value) ? as_int(value) : GREATEST ? INT_MAX : -1;
  if (bits >= 0) {
    OUTWARD((__global int*)place, bits);
  } else {
    INWARD((__global uint*)place, (uint)bits);
  }
#else
  OUTWARD(place, value);
#endif
}

#undef OUTWARD
#undef INWARD
