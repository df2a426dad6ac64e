// Follows the other files here, in double precision alone: the gamma functions. Their logarithm is
// a pair, so small factorials come out exact. A float's are rounded from a double's.

FUNCTION PAIR clarray_choose(int is_first, PAIR a, T b) {
  return clarray_pair(is_first ? a.high : b, is_first ? a.low : 0);
}

// Either may be the larger.
FUNCTION PAIR clarray_minus(PAIR a, PAIR b) {
  const T high = a.high - b.high, taken = a.high - high;
  return clarray_pair(high, ((a.high - (high + taken)) + (taken - b.high)) + (a.low - b.low));
}

FUNCTION PAIR clarray_long_log(PAIR x) {
  const PAIR y = clarray_long_log(x.high);
  return clarray_pair(y.high, y.low + x.low / x.high);
}

// log |gamma(x)|, by Stirling's series at z >= 8, and by reflection for a negative x.
FUNCTION PAIR clarray_log_gamma(T x) {
  const T size = fabs(x), coarse = (size + 8) - 8, fine = size - coarse;
  const int is_near = size < 8, is_reflected = x < -NEGLIGIBLE;
  PAIR product = clarray_pair(coarse + 1, fine);
#pragma unroll
  for (int n = 2; n < 8; ++n) product = clarray_times(product, clarray_pair(coarse + n, fine));

  // What divides gamma(z) to give gamma(x), or its reciprocal if reflected.
  const PAIR sine = clarray_times(fabs(sinpi(x)), is_near ? 1 : size);
  const PAIR mirror = clarray_times(clarray_over((T)1, sine), CONSTANT(pi));
  const PAIR divisor = clarray_times(clarray_choose(is_near, product, (T)1),
                                     clarray_choose(is_reflected, mirror, is_near ? size : 1));

  const PAIR z = clarray_choose(is_near, clarray_pair(coarse + 8, fine), size);
  const T inverse = 1 / z.high, series = inverse * POLYNOMIAL(stirling_tail, inverse * inverse);
  const PAIR leading = clarray_times(clarray_plus(z, clarray_pair((T)-0.5f, (T)0)),
                                     clarray_minus(clarray_long_log(z), CONSTANT(one)));
  const PAIR rest = clarray_plus(CONSTANT(stirling), clarray_pair(series, (T)0));
  const PAIR y = clarray_minus(clarray_plus(leading, rest), clarray_long_log(divisor));
  return clarray_times(y, (T)(is_reflected ? -1 : 1));
}

// Near the roots at 1 and 2, only a series has the digits.
FUNCTION T lgamma(T x) {
  const PAIR y = clarray_log_gamma(x);
  if (((x <= 0) & (x == floor(x))) | (x == INFINITY) | (y.high == INFINITY)) return INFINITY;
  if (fabs(x - 1) < 0.125f) return fma(x - 1, POLYNOMIAL(lgamma1_tail, x - 1), (T)0);
  return fabs(x - 2) < 0.125f ? (x - 2) * POLYNOMIAL(lgamma2_tail, x - 2) : clarray_rounded(y);
}

FUNCTION T tgamma(T x) {
  const T size = clarray_scaled_exp(clarray_log_gamma(clarray_at_most(x, (T)200)), 0);
  const T below = floor(x), sign = (x < 0) & (floor(below / 2) != below / 2) ? -1 : 1;
  return x == 0 ? 1 / x : (x < 0) & (x == below) ? NAN : sign * size;
}

FUNCTION float lgamma(float x) { return lgamma((T)x); }
FUNCTION float tgamma(float x) { return tgamma((T)x); }
