// erfcx(x) = exp(x^2) erfc(x). CLARRAY_REAL gives a literal the type CLARRAY_T.

// exp(scale x^2), for a scale that is a power of two. exp would magnify the rounding error of the
// square, so that error is found and applied on its own.
CLARRAY_INLINE_ON_CPU
CLARRAY_T CLARRAY_OF(user_exp_square)(CLARRAY_T x, CLARRAY_T scale) {
  const CLARRAY_T square = x * x;
  return exp(scale * square) * (1 + scale * fma(x, x, -square));
}

CLARRAY_INLINE_ON_CPU
CLARRAY_T CLARRAY_OF(user_erfcx)(CLARRAY_T x) {
  if (x < -27) return INFINITY;
#ifdef CLARRAY_OWN_MATH
  const CLARRAY_T tail = clarray_erfcx(fabs(x));
  return x < 0 ? 2 * CLARRAY_OF(user_exp_square)(x, 1) - tail : tail;
#else
  if (x < 6) return CLARRAY_OF(user_exp_square)(x, 1) * erfc(x);
  // Laplace's continued fraction: sqrt(pi) erfcx(x) = 1 / (x + (1/2) / (x + (2/2) / (x + ...))).
  CLARRAY_T denominator = x;
  for (int k = 16; k > 0; --k) denominator = x + CLARRAY_REAL(0.5) * k / denominator;
  return CLARRAY_REAL(0.56418958354775628695) / denominator;
#endif
}
