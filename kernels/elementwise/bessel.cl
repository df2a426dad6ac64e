// The modified Bessel function I0, of a number that is not negative.

// The power series serves up to `reach`, and beyond that the asymptotic one has enough digits. All
// terms of both are positive.
T LOCAL(i0)(T x) {
  const int reach = sizeof(T) == 8 ? 20 : 10, terms = sizeof(T) == 8 ? 36 : 18;
  T sum = 1;
  if (x <= reach) {
    const T quarter_square = x * x / 4;
#pragma unroll
    for (int k = terms; k > 0; --k) sum = 1 + sum * quarter_square * ((T)1 / (k * k));
    return sum;
  }
  const T inverse = 1 / (8 * x);
#pragma unroll
  for (int k = terms; k > 0; --k) sum = 1 + sum * inverse * ((T)((2 * k - 1) * (2 * k - 1)) / k);
  const T root = exp(x / 2);  // since e^x overflows before the result does
  return isinf(root) ? root : root * (root * sum * rsqrt(2 * MATH(PI) * x));
}
