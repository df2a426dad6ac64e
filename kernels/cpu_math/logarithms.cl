// Follows exponentials.cl: the logarithms, the inverse hyperbolic functions, and pow.

// x is 2^e (1 + f), where 1 + f is within a factor sqrt(2) of 1. This gives e and f.
// Then log(1 + f) is 2 atanh(s), where s = f / (2 + f).
FUNCTION T clarray_reduce_log(T x, T* e) {
  const int is_tiny = x < REAL(MIN);
  const U least = AS_U((T)0.70710678f), fraction = ((U)1 << FRACTION_BITS) - 1;
  const U shifted = AS_U(is_tiny ? x / REAL(EPSILON) : x) - least;
  *e = (int)(AS_I(shifted) >> FRACTION_BITS) - (is_tiny ? FRACTION_BITS : 0);
  return AS_T((shifted & fraction) + least) - 1;
}

// `y` where x has a finite logarithm, and otherwise that logarithm.
FUNCTION T clarray_finish_log(T x, T y) {
  return x > 0 ? (x < INFINITY ? y : x) : x == 0 ? -INFINITY : NAN;
}

// The logarithm of x e^small 2^shift, in the base in which e and 2 have these logarithms.
FUNCTION T clarray_log_in_base(T x, T small, T shift, PAIR of_e, PAIR of_two) {
  T e;
  const T f = clarray_reduce_log(x, &e), s = f / (2 + f), z = s * s;
  const T rest = fma(s, fma(z, POLYNOMIAL(log_tail, z), -f), small);
  e += shift;
  const T low = fma(rest, of_e.high, fma(f, of_e.low, e * of_two.low));
  return clarray_finish_log(x, fma(e, of_two.high, fma(f, of_e.high, low)));
}

#define LOGARITHM(name, of_e, of_two)                                            \
  FUNCTION T name(T x) {                                                         \
    return clarray_log_in_base(x, (T)0, (T)0, CONSTANT(of_e), CONSTANT(of_two)); \
  }
LOGARITHM(log, one, ln2)
LOGARITHM(log2, log2e, one)
LOGARITHM(log10, log10e, log10_2)

// log((1 + x) 2^shift). The small term gives back what rounding took from the sum.
FUNCTION T clarray_scaled_log1p(T x, T shift) {
  const T u = 1 + x, lost = x - (u - 1);
  return clarray_log_in_base(u, lost / u, shift, CONSTANT(one), CONSTANT(ln2));
}

FUNCTION T log1p(T x) { return x == 0 ? x : clarray_scaled_log1p(x, (T)0); }

// log(1 + t), but log(2 x) for an x so large that t may have overflowed.
FUNCTION T clarray_area(T x, T t) {
  return clarray_scaled_log1p(x > DOMINANT ? x : t, x > DOMINANT ? (T)1 : (T)0);
}

FUNCTION T asinh(T x) {
  const T size = fabs(x);
  return copysign(clarray_area(size, fma(size, size / (1 + sqrt(fma(x, x, (T)1))), size)), x);
}

FUNCTION T acosh(T x) {
  const T t = x - 1;
  return x < 1 ? NAN : clarray_area(x, t + sqrt(fma(t, t, t + t)));
}

FUNCTION T atanh(T x) {
  const T size = fabs(x), twice = size + size, ratio = twice / (1 - size);
  const T y = clarray_scaled_log1p(size < 0.5f ? fma(ratio, size, twice) : ratio, (T)0);
  return size > 1 ? NAN : copysign(y / 2, x);
}

// The logarithm, with about ten more bits than T has.
FUNCTION PAIR clarray_long_log(T x) {
  T e;
  const T f = clarray_reduce_log(x, &e);
  const PAIR s = clarray_over(f, clarray_plus((T)2, f)), z = clarray_times(s, s);
  const PAIR tail = clarray_times(z, POLYNOMIAL(pow_tail, z.high));
  const PAIR series = clarray_plus(CONSTANT(two_thirds), tail);
  const PAIR near_one = clarray_plus(clarray_pair(2 * s.high, 2 * s.low),
                                     clarray_times(clarray_times(z, s), series));
  const PAIR y = clarray_plus(clarray_times(CONSTANT(ln2), e), near_one);
  return clarray_pair(clarray_finish_log(x, y.high), y.low);
}

// e^(y log |x|) in pairs, so that exact powers come out exact.
FUNCTION T pow(T x, T y) {
  const T size = fabs(x);
  const T power = size == 1 ? 1 : clarray_scaled_exp(clarray_times(clarray_long_log(size), y), 0);
  const int is_integer = trunc(y) == y, is_odd = is_integer & (trunc(y / 2) != y / 2);
  const int has_no_value = (x < 0) & (size < INFINITY) & !is_integer;
  return y == 0 ? 1 : has_no_value ? NAN : is_odd ? copysign(power, x) : power;
}
