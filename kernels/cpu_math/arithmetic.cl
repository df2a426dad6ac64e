// Opens the math functions that replace the driver's on a CPU. PoCL's are calls with branches,
// which keep a whole fused loop from being vectorised and take 10 to 80 times NumPy's time. These
// are inlined, and work out every case before they choose one. engine/cpu_math.cpp gives them the
// built-in names, and adds this folder once for each precision, with these defined:
//   T, I, U           the float type, and the signed and unsigned integers of its size
//   AS_T, AS_I, AS_U  the same bits as one of those
//   REAL(NAME)        a limit of T, such as FLT_MAX
//   OWN(name)         the name for this precision of a type, or of a table in coefficients.cl

#define FUNCTION static inline __attribute__((overloadable, always_inline))
#define FRACTION_BITS (REAL(MANT_DIG) - 1)
#define BIAS (REAL(MAX_EXP) - 1)

// Added to a small number, it rounds that to an integer, and holds the integer in its low bits.
#define CARRIER (1.5f / REAL(EPSILON))

#define POLYNOMIAL(name, x) clarray_horner(x, OWN(name), sizeof(OWN(name)) / sizeof(T))

FUNCTION T clarray_horner(T x, __constant T* coefficients, int count) {
  T sum = coefficients[0];
#pragma unroll
  for (int n = 1; n < count; ++n) sum = fma(sum, x, coefficients[n]);
  return sum;
}

// 2^n, where that is a normal number.
#define TWO_TO(n) AS_T((U)((n) + BIAS) << FRACTION_BITS)

// A NaN in `x` stays.
FUNCTION T clarray_at_most(T x, T most) { return x > most ? most : x; }
FUNCTION T clarray_at_least(T x, T least) { return x < least ? least : x; }

// The sum `high + low`, which has twice the digits of T.
#define PAIR OWN(pair)
#define CONSTANT(name) clarray_pair(OWN(name)[0], OWN(name)[1])

typedef struct {
  T high, low;
} PAIR;

FUNCTION PAIR clarray_pair(T high, T low) {
  const PAIR pair = {high, low};
  return pair;
}

// `a` is zero, or the larger.
FUNCTION PAIR clarray_plus(T a, T b) { return clarray_pair(a + b, (a - (a + b)) + b); }

FUNCTION PAIR clarray_plus(PAIR a, PAIR b) {
  const PAIR sum = clarray_plus(a.high, b.high);
  return clarray_pair(sum.high, sum.low + (a.low + b.low));
}

FUNCTION PAIR clarray_times(T a, T b) { return clarray_pair(a * b, fma(a, b, -(a * b))); }

FUNCTION PAIR clarray_times(PAIR a, T b) {
  const PAIR product = clarray_times(a.high, b);
  return clarray_pair(product.high, fma(a.low, b, product.low));
}

FUNCTION PAIR clarray_times(PAIR a, PAIR b) {
  const PAIR product = clarray_times(a, b.high);
  return clarray_pair(product.high, fma(a.high, b.low, product.low));
}

FUNCTION PAIR clarray_over(T a, PAIR b) {
  const T inverse = 1 / b.high, quotient = a * inverse;
  return clarray_pair(quotient, fma(-quotient, b.low, fma(-quotient, b.high, a)) * inverse);
}

FUNCTION T clarray_rounded(PAIR a) { return a.high + a.low; }

FUNCTION T rint(T x) {
  const T size = fabs(x), whole = 1 / REAL(EPSILON);
  return copysign(size < whole ? (size + whole) - whole : size, x);
}
