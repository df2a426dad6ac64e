// Follows exponentials.cl: the error functions.

// e^(x^2) erfc(x), for x >= 0. Times 2 x + 1 it is near 1, and smooth in x / (x + 3).
FUNCTION T clarray_erfcx(T x) {
  const T finite = clarray_at_most(x, (T)DOMINANT), u = finite / (finite + 3);
  const T rest = u * POLYNOMIAL(erfcx_tail, fma(u, (T)2, (T)-1));
  const T inverse = 1 / (x + 0.5f), near = (0.5f + rest) * inverse;
  const T lost = fma(-near, x, fma(near, (T)-0.5f, (T)0.5f)) + rest;
  return x == INFINITY ? 0 : fma(lost, inverse, near);
}

FUNCTION T erfc(T x) {
  const T tail = clarray_erfcx(fabs(x)) * clarray_scaled_exp(clarray_times(-x, x), 0);
  return x < 0 ? 2 - tail : tail;
}

FUNCTION T erf(T x) {
  const T size = fabs(x);
  return copysign(size < 1 ? fma(size, POLYNOMIAL(erf_tail, x * x), size) : 1 - erfc(size), x);
}
