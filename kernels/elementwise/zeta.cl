// Hurwitz's zeta function, the digamma function and its derivatives. Each sums its first TERMS
// terms, and the rest by Euler and Maclaurin's formula. Poles give what SciPy gives.

#define TERMS (sizeof(T) == 8 ? 10 : 6)

// B(2n) / 2n, for Bernoulli's numbers from n = 1.
__constant T LOCAL(bernoulli)[] = {
    (T)1 / 12,       (T)-1 / 120,  (T)1 / 252,         (T)-1 / 240,
    (T)1 / 132,      (T)-691 / 32760, (T)1 / 12,       (T)-3617 / 8160,
    (T)43867 / 14364, (T)-174611 / 6600};

// The sum of ((q + k) / scale)^-s over k from 0, for q > 0.
T LOCAL(positive_zeta)(T s, T q, T scale) {
  const T far = q + TERMS, last = pow(far / scale, -s);
  T sum = 0, term = last * s / far;
  for (int n = 0; n < TERMS && term != 0; ++n) {
    sum += LOCAL(bernoulli)[n] * term;
    term *= (s + 2 * n + 1) / far * ((s + 2 * n + 2) / far) / ((2 * n + 2) * (2 * n + 3));
  }
  sum = (last == 0 ? 0 : sum + last / 2) + pow(far / scale, 1 - s) * scale / (s - 1);
#pragma unroll 1  // `pow` is slow to compile
  for (int k = TERMS - 1; k >= 0; --k) sum += pow((q + k) / scale, -s);
  return sum;
}

// The negative terms of a negative q are the difference of two positive sums.
T LOCAL(scaled_zeta)(T s, T q, T scale) {
  if (s <= 1) return s == 1 ? INFINITY : NAN;
  if (q <= 0 && q == floor(q)) return INFINITY;
  if (q < 0 && s != floor(s)) return NAN;
  const T sign = fmod(s, 2) == 0 ? 1 : -1;
  const T starts[] = {q < 0 ? q - floor(q) : q, ceil(q) - q, 1 - q}, signs[] = {1, sign, -sign};
  T sum = 0;
#pragma unroll 1
  for (int n = 0; n < (q < 0 ? 3 : 1); ++n) {
    sum += signs[n] * LOCAL(positive_zeta)(s, starts[n], scale);
  }
  return sum;
}

// As psi(x) - psi(root), from each term of which x - root factors out, so no digits are lost near
// the root. The series' share is a divided difference, by Horner's rule.
T LOCAL(positive_digamma)(T x) {
  const T root = CLARRAY_REAL(1.4616321449683623413);
  const T distance = x - 0x1.762d86p0f - CLARRAY_REAL(1.2438149938918909542e-8);
  const T a = x + TERMS, b = root + TERMS, u = 1 / (a * a), v = 1 / (b * b);
  T value = 0, slope = 0;
  for (int n = TERMS - 1; n >= 0; --n) {
    value = value * v + LOCAL(bernoulli)[n];
    slope = slope * u + value;
  }
  T sum = distance / a * (1 / (2 * b) + (1 + b / a) * v * slope);
  for (int k = TERMS - 1; k >= 0; --k) sum += distance / (x + k) / (root + k);
  return x == INFINITY ? x : sum + log1p(distance / b);
}

T LOCAL(digamma)(T x) {
  if (x <= 0 && x == floor(x)) return x == 0 ? -1 / x : NAN;
  const T turn = x - rint(x), psi = LOCAL(positive_digamma)(x < 0 ? 1 - x : x);
  return x < 0 ? psi - CLARRAY_REAL(3.1415926535897932385) * cospi(turn) / sinpi(turn) : psi;
}

// A large n! goes into the terms as their scale, where it does not overflow.
T LOCAL(polygamma)(T n, T x) {
  if (n == 0) return LOCAL(digamma)(x);
  if (n < 0 || n != floor(n)) return NAN;
  const bool is_large = n > 20;
  T factor = fmod(n, 2) == 0 ? -1 : 1;
  for (int k = 2; k <= n && !is_large; ++k) factor *= k;
  return factor * LOCAL(scaled_zeta)(n + 1, x, is_large ? exp(lgamma(n + 1) / (n + 1)) : 1);
}

#undef TERMS
