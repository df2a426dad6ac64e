// The inverse of erfc. A fit is enough for float32, and float64 takes one step of Halley's
// iteration, which triples the correct digits. Follows erfcx.cl and erfinv_fit.cl.

// The x >= 0 with erf(x) = y and erfc(x) = q. The smaller of the two is exact.
CLARRAY_INLINE_ON_CPU
CLARRAY_T CLARRAY_OF(user_invert_erf)(CLARRAY_T y, CLARRAY_T q) {
  if (q == 0) return INFINITY;
  const float w = (float)-log(q * (2 - q));
  const CLARRAY_T x =
      y * (w < 5 ? CLARRAY_OF(user_erfinv_near)(w - 2.5f)
                 : CLARRAY_OF(user_erfinv_far)(1 / sqrt(w) - 0.25f) * sqrt(w));
  if (sizeof(CLARRAY_T) == sizeof(float)) return x;
  if (y < q) {
    const CLARRAY_T newton = (y - erf(x)) * CLARRAY_REAL(0.88622692545275801365) * exp(x * x);
    return x + newton / (1 - x * newton);
  }
  // This solves log(erfcx(x)) - x^2 = log(q), in which nothing underflows.
  const CLARRAY_T scaled = CLARRAY_OF(user_erfcx)(x);
  const CLARRAY_T slope = CLARRAY_REAL(1.1283791670955125739) / scaled;
  const CLARRAY_T newton = (log(scaled) + fma(-x, x, -log(q))) / slope;
  return x + newton / (1 - newton * (x - CLARRAY_REAL(0.5) * slope));
}

CLARRAY_INLINE_ON_CPU
CLARRAY_T CLARRAY_OF(user_erfcinv)(CLARRAY_T q) {
  const CLARRAY_T tail = q > 1 ? 2 - q : q;
  const CLARRAY_T x = CLARRAY_OF(user_invert_erf)(1 - tail, tail);
  return q > 1 ? -x : x;
}
