// Division that rounds toward minus infinity, and its remainder, as in Python.
// Integer division by zero gives 0, and the least integer over -1 wraps.

#if IS_FLOAT
T LOCAL(modulo)(T a, T b) {
  const T rest = fmod(a, b);
  if (rest == 0) return copysign((T)0, b);
  return (rest < 0) != (b < 0) ? rest + b : rest;
}

// floor(a / b) would be wrong whenever the quotient rounds up to a whole number. Infinities
// follow the Array API standard: inf // 2 is inf and 1 // -inf is -0, where Python has NaN and -1.
T LOCAL(quotient)(T a, T b) {
  if (b == 0 || isinf(a) || isinf(b)) return a / b;
  const T rest = fmod(a, b);
  const T whole = (a - rest) / b - (rest != 0 && (rest < 0) != (b < 0) ? 1 : 0);
  if (whole == 0) return copysign((T)0, a / b);
  const T below = floor(whole);
  return whole - below > (T)0.5f ? below + 1 : below;
}
#else
// C's remainder, which takes the sign of `a`.
T LOCAL(rest)(T a, T b) { return b == 0 || (IS_SIGNED && b == (T)-1) ? 0 : a % b; }

T LOCAL(modulo)(T a, T b) {
  const T rest = LOCAL(rest)(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

T LOCAL(quotient)(T a, T b) {
  if (b == 0) return 0;
  if (IS_SIGNED && b == (T)-1) return (T)(0 - (U)a);
  return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}
#endif
