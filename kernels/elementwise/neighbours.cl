// The next float in a direction, and the step to it.

#if IS_HALF
T LOCAL(next)(T a, T toward) {
  if (isnan(a) || isnan(toward)) return NAN;
  if (a == toward) return toward;
  if (a == 0) return copysign(0x1p-24f, toward);
  return clarray_half_from_bits(clarray_half_bits(a) + ((a < toward) == (a > 0) ? 1 : -1));
}
#else
T LOCAL(next)(T a, T toward) { return nextafter(a, toward); }
#endif

// As in NumPy, a float16 always steps upward.
T LOCAL(spacing)(T a) {
  return isinf(a) ? NAN : LOCAL(next)(a, a < 0 && !IS_HALF ? -INFINITY : INFINITY) - a;
}
