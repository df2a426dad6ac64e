// Follows arithmetic.cl: the circular functions and their inverses.

#define WORD_BITS (8 * (int)sizeof(T))

// The upper word of a b.
FUNCTION U clarray_upper_product(U a, U b) {
  return WORD_BITS == 32 ? (ulong)a * b >> 32 : clarray_mul_hi(a, b);
}

// Word `start + n` of the table `turns`. For a float's four starts, masks beat a gather.
FUNCTION U clarray_turns_word(U start, int n) {
  __constant U* words = OWN(turns) + n;
  if (WORD_BITS == 64) return words[start];
  const U odd = -(start & 1), late = -(start >> 1);
  return bitselect(bitselect(words[0], words[1], odd), bitselect(words[2], words[3], odd), late);
}

// An angle, as a count of quarter turns and a rest of at most 1.
#define ANGLE OWN(angle)
typedef struct {
  PAIR rest;
  U quarters;
} ANGLE;

// Payne and Hanek's reduction, of |x|. The bits of 1 / 2 pi that give whole turns are skipped, and
// the next three words, times the digits of x, give the fraction of a turn in two words.
FUNCTION ANGLE clarray_radians(T x) {
  const T size = fabs(x);
  const U skipped = ((AS_U(size) >> FRACTION_BITS) - BIAS) & BIAS, shift = skipped % WORD_BITS;
  const U unit = (U)1 << FRACTION_BITS, digits = (AS_U(size) & (unit - 1)) | unit;
  U words[3];
#pragma unroll
  for (int n = 0; n < 3; ++n) {
    words[n] = clarray_turns_word(skipped / WORD_BITS, n) << shift |
               clarray_turns_word(skipped / WORD_BITS, n + 1) >> 1 >> (WORD_BITS - 1 - shift);
  }
  const U middle = digits * words[1], lower = middle + clarray_upper_product(digits, words[2]);
  const U upper = digits * words[0] + clarray_upper_product(digits, words[1]) + (lower < middle);

  // What is left from the nearest quarter turn, in two parts that T holds well.
  const int spare = WORD_BITS - REAL(MANT_DIG);
  const U left = upper << 2 | lower >> (WORD_BITS - 2);
  const T top = AS_I(left) >> spare;
  const U bottom = left << (WORD_BITS - spare) | lower << 2 >> spare;
  const T next = (I)(bottom >> spare), last = (I)(bottom & ((1 << spare) - 1));
  PAIR part = clarray_plus(top * (REAL(EPSILON) / 4), next * (REAL(EPSILON) * REAL(EPSILON) / 8));
  part.low = fma(last, REAL(EPSILON) * REAL(EPSILON) / (8 << spare), part.low);
  const PAIR rest = clarray_times(part, CONSTANT(pi));
  const ANGLE angle = {{size < 1 ? size : rest.high + (size - size), size < 1 ? 0 : rest.low},
                       size < 1 ? 0 : (upper + ((U)1 << (WORD_BITS - 3))) >> (WORD_BITS - 2)};
  return angle;
}

// The angle pi |x|.
FUNCTION ANGLE clarray_half_turns(T x) {
  const T size = fabs(x), within = size - 2 * trunc(size / 2);
  const T carried = fma(within, (T)2, CARRIER), rest = fma(carried - CARRIER, (T)-0.5f, within);
  const ANGLE angle = {clarray_times(CONSTANT(pi), rest), AS_U(carried)};
  return angle;
}

// The sine of the angle plus so many quarter turns. A zero is positive.
FUNCTION T clarray_sine(ANGLE angle, int more) {
  const T r = angle.rest.high, low = angle.rest.low, z = r * r, near = fma(r, r * -0.5f, (T)1);
  const T sine = r + fma(r * z, POLYNOMIAL(sin_tail, z), low * near);
  const T lost = fma(r, fma(r, (T)-0.5f, -low), 1 - near);
  const T cosine = near + fma(z * z, POLYNOMIAL(cos_tail, z), lost);
  const U quarters = angle.quarters + more;
  const T y = quarters & 1 ? cosine : sine;
  return quarters & 2 ? 0 - y : y;
}

// An odd function's value at x, from its value at |x|.
FUNCTION T clarray_odd(T y, T x) { return AS_T(AS_U(y) ^ (AS_U(x) & AS_U(-(T)0))); }

FUNCTION T sin(T x) { return clarray_odd(clarray_sine(clarray_radians(x), 0), x); }
FUNCTION T cos(T x) { return clarray_sine(clarray_radians(x), 1); }
FUNCTION T tan(T x) { return sin(x) / cos(x); }
FUNCTION T sinpi(T x) { return clarray_odd(clarray_sine(clarray_half_turns(x), 0), x); }
FUNCTION T cospi(T x) { return clarray_sine(clarray_half_turns(x), 1); }

// pi halves / 2 + factor (s + rest), where `halves` is 0, 1 or 2.
FUNCTION T clarray_unfold(T halves, T factor, T s, T rest) {
  const PAIR sum = clarray_plus(halves * (OWN(pi)[0] / 2), factor * s);
  return sum.high + fma(factor, rest, fma(halves, OWN(pi)[1] / 2, sum.low));
}

// pi halves / 2 + factor asin(s). Up to 1/2, s is |x|. Beyond, it is the sine of acos(|x|) / 2.
FUNCTION T clarray_unfold_sine(T x, T halves, T factor) {
  const T size = fabs(x), z = size > 0.5f ? fma(size, (T)-0.5f, (T)0.5f) : x * x;
  const T s = size > 0.5f ? sqrt(z) : size;
  return clarray_unfold(halves, factor, s, s * z * POLYNOMIAL(asin_tail, z));
}

FUNCTION T asin(T x) {
  const int is_steep = fabs(x) > 0.5f;
  return copysign(clarray_unfold_sine(x, (T)(is_steep ? 1 : 0), (T)(is_steep ? -2 : 1)), x);
}

FUNCTION T acos(T x) {
  const int is_steep = fabs(x) > 0.5f;
  const T halves = is_steep ? (x < 0 ? 2 : 0) : 1;
  return clarray_unfold_sine(x, halves, clarray_odd((T)(is_steep ? 2 : -1), x));
}

// The angle of the point (x, y), from t: the size of its smaller part over that of the larger.
FUNCTION T clarray_unfold_tangent(T y, T x, T t) {
  const int is_steep = fabs(y) > fabs(x);
  const T z = t * t, halves = is_steep ? 1 : AS_I(x) < 0 ? 2 : 0;
  const T factor = clarray_odd((T)(is_steep ? -1 : 1), x);
  return copysign(clarray_unfold(halves, factor, t, t * z * POLYNOMIAL(atan_tail, z)), y);
}

FUNCTION T atan(T x) { return clarray_unfold_tangent(x, (T)1, fabs(fabs(x) > 1 ? 1 / x : x)); }

FUNCTION T atan2(T y, T x) {
  const T a = fabs(y), b = fabs(x), t = (a > b ? b : a) / (a > b ? a : b);
  return clarray_unfold_tangent(y, x, a == b ? (a == 0 ? 0 : 1) : t);
}
