// Follows arithmetic.cl: cbrt and hypot. A last step of Newton's makes exact roots come out exact.

FUNCTION T cbrt(T x) {
  const int is_small = fabs(x) < 1;
  const T size = fabs(x) * (is_small ? 0x1p120f : 1);
  // A float's bits are nearly its logarithm, so a third of them gives size^(-1/3) within 4%.
  const int shift = 8 * sizeof(T) - 32;
  const float exponent_one = (I)1 << (FRACTION_BITS - shift);
  const float top = (int)(AS_I(size) >> shift);
  T inverse = AS_T((I)(int)fma(top, -1.0f / 3, (BIAS - 0.05f) * 4 / 3 * exponent_one) << shift);
#pragma unroll
  for (int step = 0; step < sizeof(T) / 4; ++step) {  // by the series of (1 - h)^(-1/3)
    const T h = fma(-size * inverse, inverse * inverse, (T)1);
    inverse = fma(inverse * h, fma(fma(h, (T)14 / 81, (T)2 / 9), h, (T)1 / 3), inverse);
  }
  const T slope = inverse * inverse, near = size * slope;
  const PAIR square = clarray_times(near, near);
  const T missing = fma(-square.low, near, fma(-square.high, near, size));
  const T root = fma(missing, slope * ((T)1 / 3), near);
  return (size > 0) & (size < INFINITY) ? copysign(root * (is_small ? 0x1p-40f : 1), x) : x;
}

FUNCTION T hypot(T x, T y) {
  const int is_flat = fabs(x) > fabs(y);
  const T larger = fabs(is_flat ? x : y), smaller = is_flat ? y : x;
  // A power of two near `larger`, and its inverse.
  const T bounded = clarray_at_most(clarray_at_least(larger, REAL(MIN)), TWO_TO(BIAS - 1));
  const T unit = AS_T(AS_U(bounded) & AS_U((T)INFINITY));
  const T scale = AS_T(2 * AS_U((T)1) - AS_U(unit)), a = larger * scale, b = smaller * scale;
  const PAIR square = clarray_plus(clarray_times(a, a), clarray_times(b, b));
  const T near = sqrt(square.high);
  const T root = near + (fma(-near, near, square.high) + square.low) / (near + near);
  const int is_infinite = (fabs(x) == INFINITY) | (fabs(y) == INFINITY);
  return is_infinite ? INFINITY : near == 0 ? 0 : root * unit;
}
