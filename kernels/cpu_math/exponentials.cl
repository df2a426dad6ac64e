// Follows arithmetic.cl: the exponentials and the hyperbolic functions.

// Below the first, x^2 is lost beside x. Above the second, 1 is lost beside x.
#define NEGLIGIBLE 0x1p-60f
#define DOMINANT 0x1p60f

// e^x is 2^n (1 + r + rest), where |r| is at most half of log 2. This gives n, and r with the rest.
FUNCTION PAIR clarray_reduce_exp(T x, T low, I* n) {
  const T carried = fma(x, OWN(log2e)[0], CARRIER), whole = carried - CARRIER;
  *n = AS_I(AS_U(carried) - AS_U(CARRIER));
  const PAIR r = clarray_pair(fma(-whole, OWN(ln2)[0], x), fma(-whole, OWN(ln2)[1], low));
  const T near = clarray_rounded(r);
  return clarray_pair(r.high, fma(near * near, POLYNOMIAL(exp_tail, near), r.low));
}

// first + r, for a `first` that is zero or the larger.
FUNCTION T clarray_add_reduced(T first, PAIR r) {
  const PAIR sum = clarray_plus(first, r.high);
  return sum.high + (sum.low + r.low);
}

// Past this, e^x overflows and e^-x is zero.
#define FAR (BIAS * 0.875f)

// x 2^n. The power comes in two parts, since it may be out of range though the result is not.
FUNCTION T clarray_scale(T x, I n) { return x * TWO_TO(n >> 1) * TWO_TO(n - (n >> 1)); }

// e^x 2^shift
FUNCTION T clarray_scaled_exp(PAIR x, int shift) {
  const int is_far = fabs(x.high) > FAR;
  const T high = is_far ? copysign((T)FAR, x.high) : x.high;
  I n;
  const PAIR r = clarray_reduce_exp(high, is_far ? 0 : x.low, &n);
  return clarray_scale(clarray_add_reduced((T)1, r), n + shift);
}

FUNCTION T exp(T x) { return clarray_scaled_exp(clarray_pair(x, (T)0), 0); }
FUNCTION T exp2(T x) { return clarray_scaled_exp(clarray_times(CONSTANT(ln2), x), 0); }
FUNCTION T exp10(T x) { return clarray_scaled_exp(clarray_times(CONSTANT(ln10), x), 0); }

// (e^x - 1) 2^shift, for -40 <= x <= FAR.
FUNCTION T clarray_scaled_expm1(T x, int shift) {
  I n;
  const PAIR r = clarray_reduce_exp(x, (T)0, &n);
  return clarray_scale(clarray_add_reduced(1 - TWO_TO(n < 60 ? -n : -60), r), n + shift);
}

FUNCTION T expm1(T x) {
  const T y = clarray_scaled_expm1(clarray_at_least(clarray_at_most(x, (T)FAR), (T)-40), 0);
  return x == 0 ? x : y;
}

FUNCTION T sinh(T x) {
  const T h = clarray_scaled_expm1(clarray_at_most(fabs(x), (T)FAR), -1);
  const T finite = clarray_at_most(h, (T)DOMINANT), part = finite / (finite + 0.5f);
  // h + part / 2, which is also 2 h - h part.
  const T y = h < 0.5f ? fma(-h, part, h + h) : fma(part, (T)0.5f, h);
  return fabs(x) < NEGLIGIBLE ? x : copysign(y, x);
}

FUNCTION T cosh(T x) {
  const T h = clarray_scaled_exp(clarray_pair(fabs(x), (T)0), -1);
  return h + 0.25f / h;
}

// t / (t + 2), where t = e^2x - 1.
FUNCTION T tanh(T x) {
  I n;
  const PAIR r = clarray_reduce_exp(2 * clarray_at_most(fabs(x), (T)20), (T)0, &n);
  const T unit = TWO_TO(-n), t = clarray_add_reduced(1 - unit, r);
  return copysign(clarray_rounded(clarray_over(t, clarray_plus(2 * unit, t))), x);
}
