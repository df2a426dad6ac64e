// Follows the prelude on a CPU. Some of PoCL's float functions are calls with branches, which keep a
// whole fused loop from being vectorised and take 10 to 50 times NumPy's time. These take their
// place. The logarithms and expm1 are within 2 ULPs, and pow within 1.

#ifdef __clang__
#define OVERLOAD static inline __attribute__((overloadable, always_inline))

// With x = 2^e * m and m near 1, log(m) = 2 atanh(s), where s = (m - 1) / (m + 1).
OVERLOAD float clarray_log(float x) {
  const int is_tiny = x < FLT_MIN;
  const int shifted = as_int(as_uint(is_tiny ? x * 0x1p23f : x) - as_uint(M_SQRT1_2_F));
  const float e = (float)((shifted >> 23) - (is_tiny ? 23 : 0));
  const float f = as_float((shifted & 0x7fffff) + as_int(M_SQRT1_2_F)) - 1;
  const float s = f / (2 + f), z = s * s;
  const float tail = z * (2.0f / 3 + z * (2.0f / 5 + z * (2.0f / 7 + z * (2.0f / 9))));
  const float y = e * 0x1.62ep-1f + (f - (s * (f - tail) - e * 0x1.0bfbe8p-15f));
  return x > 0 ? (x < INFINITY ? y : x) : x == 0 ? -INFINITY : NAN;
}

// The second term gives back what rounding took from 1 + x.
OVERLOAD float clarray_log1p(float x) {
  const float u = 1 + x;
  const float y = clarray_log(u) + (u > 0 && u < 0x1p24f ? (x - (u - 1)) / u : 0);
  return x == 0 ? x : y;
}

OVERLOAD float clarray_expm1(float x) {
  float series = 0, factorial = 39916800;
#pragma unroll
  for (int n = 11; n > 1; factorial /= n--) series = (series + 1 / factorial) * x;
  const float far = exp(x) - 1;
  return x == 0 ? x : fabs(x) < 1 ? x + x * series : far;
}

#if CLARRAY_FP64
OVERLOAD double clarray_log(double x) { return log(x); }
OVERLOAD double clarray_log1p(double x) { return log1p(x); }
OVERLOAD double clarray_expm1(double x) { return expm1(x); }
OVERLOAD double clarray_pow(double x, double y) { return pow(x, y); }

// 2^(y log2 |x|) in doubles, so that exact powers come out exact.
OVERLOAD float clarray_pow(float x, float y) {
  const float size = fabs(x);
  const long shifted = as_long((double)size) - as_long(M_SQRT1_2);
  const double m = as_double((shifted & 0xfffffffffffffL) + as_long(M_SQRT1_2));
  const double s = (m - 1) / (m + 1);
  double series = 0;
#pragma unroll
  for (int n = 15; n > 0; n -= 2) series = series * (s * s) + 2 * M_LOG2E / n;
  const double finite = (double)(int)(shifted >> 52) + s * series;
  const double product = y * (size == 0 ? -INFINITY : size == INFINITY ? INFINITY : finite);
  const double t = product < -200 ? -200 : product > 200 ? 200 : product;
  const double carried = t + 0x1.8p52;  // whose low bits are the nearest integer
  const double r = (t - (carried - 0x1.8p52)) * M_LN2;
  series = 1;
#pragma unroll
  for (int n = 10; n > 0; --n) series = 1 + r * (1.0 / n) * series;
  const float power = size == 1 ? 1 : (float)(series * as_double((as_ulong(carried) + 1023) << 52));

  const int whole = (int)(fabs(y) < 0x1p24f ? y : 0);
  const int is_integer = (whole == y) | (fabs(y) >= 0x1p24f);
  const int has_no_value = (x != x) | (y != y) | ((x < 0) & (size < INFINITY) & !is_integer);
  const float result = has_no_value ? NAN : is_integer & whole ? copysign(power, x) : power;
  return (x == 1) | (y == 0) ? 1 : result;
}
#undef pow
#define pow clarray_pow
#endif

#undef OVERLOAD
#undef log
#undef log1p
#undef expm1
#define log clarray_log
#define log1p clarray_log1p
#define expm1 clarray_expm1
#endif
