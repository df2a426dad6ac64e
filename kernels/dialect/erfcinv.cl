// The inverse of erfc, from a rough guess and Halley's iteration, which triples the correct digits
// at each step. Follows erfcx.cl.

// The x with erf(x) = y, for 0 <= y <= 1/2. The guess is the start of the Taylor series.
CLARRAY_INLINE_ON_CPU
CLARRAY_T CLARRAY_OF(user_erfinv_central)(CLARRAY_T y) {
  const CLARRAY_T half_root_pi = CLARRAY_REAL(0.88622692545275801365);
  CLARRAY_T x = half_root_pi * y * (1 + CLARRAY_REAL(0.2618) * y * y);
  CLARRAY_UNROLL_ON_CPU
  for (int step = 0; step < 2; ++step) {
    const CLARRAY_T newton = (y - erf(x)) * half_root_pi * exp(x * x);
    x += newton / (1 - x * newton);
  }
  return x;
}

// The x with erfc(x) = q, for q <= 1/2. It solves log(erfcx(x)) - x^2 = log(q), in which nothing
// underflows. The guess comes from erfc(x) ~ exp(-x^2) / (x sqrt(pi)).
CLARRAY_INLINE_ON_CPU
CLARRAY_T CLARRAY_OF(user_erfcinv_tail)(CLARRAY_T q) {
  if (q == 0) return INFINITY;
  const CLARRAY_T target = -log(q);
  CLARRAY_T x = sqrt(target - CLARRAY_REAL(0.5) * log(CLARRAY_REAL(3.1416) * target));
  CLARRAY_UNROLL_ON_CPU
  for (int step = 0; step < 3; ++step) {
    const CLARRAY_T scaled = CLARRAY_OF(user_erfcx)(x);
    const CLARRAY_T slope = CLARRAY_REAL(1.1283791670955125739) / scaled;
    const CLARRAY_T newton = (log(scaled) + fma(-x, x, target)) / slope;
    x += newton / (1 - newton * (x - CLARRAY_REAL(0.5) * slope));
  }
  return x;
}

// Each subtraction here is exact.
CLARRAY_INLINE_ON_CPU
CLARRAY_T CLARRAY_OF(user_erfcinv)(CLARRAY_T q) {
  const CLARRAY_T tail = q > 1 ? 2 - q : q;
  const CLARRAY_T x = tail < CLARRAY_REAL(0.5) ? CLARRAY_OF(user_erfcinv_tail)(tail)
                                               : CLARRAY_OF(user_erfinv_central)(1 - tail);
  return q > 1 ? -x : x;
}
