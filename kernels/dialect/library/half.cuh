// The functions of cuda_fp16.h. Each works in float, and rounds once as it returns.

#define UNARY(name, value) inline half name(half a) { return value; }
#define BINARY(Result, name, value) inline Result name(half a, half b) { return value; }
UNARY(__hneg, -a) UNARY(__habs, fabs(a)) UNARY(hsqrt, sqrt(a)) UNARY(hrsqrt, rsqrt(a))
UNARY(hrcp, 1 / a) UNARY(hexp, exp(a)) UNARY(hexp2, exp2(a)) UNARY(hlog, log(a))
UNARY(hlog2, log2(a)) UNARY(hsin, sin(a)) UNARY(hcos, cos(a)) UNARY(hfloor, floor(a))
UNARY(hceil, ceil(a)) UNARY(htrunc, trunc(a)) UNARY(hrint, rint(a))
BINARY(half, __hadd, a + b) BINARY(half, __hsub, a - b) BINARY(half, __hmul, a * b)
BINARY(half, __hdiv, a / b) BINARY(half, __hmax, fmax(a, b)) BINARY(half, __hmin, fmin(a, b))
BINARY(bool, __heq, a == b) BINARY(bool, __hne, a < b || a > b) BINARY(bool, __hlt, a < b)
BINARY(bool, __hle, a <= b) BINARY(bool, __hgt, a > b) BINARY(bool, __hge, a >= b)
inline int __hadd(int a, int b) { return ((long long)a + b) >> 1; }
inline half __hfma(half a, half b, half c) { return double(a) * b + c; }
inline bool __hisnan(half a) { return isnan(a); }
inline int __hisinf(half a) { return isinf(a) ? (a < 0 ? -1 : 1) : 0; }
inline half __int2half_rn(int k) { return k; }
inline half __uint2half_rn(unsigned k) { return k; }
inline unsigned short __half_as_ushort(half a) { return __clarray_half_bits(a); }
inline short __half_as_short(half a) { return __clarray_half_bits(a); }
inline half __short_as_half(short bits) { return __ushort_as_half((unsigned short)bits); }

struct alignas(4) __half2 { half x, y; };
typedef __half2 half2;

inline half2 make_half2(half x, half y) { return {x, y}; }
inline half2 __halves2half2(half x, half y) { return {x, y}; }
inline half2 __half2half2(half a) { return {a, a}; }
inline half2 __floats2half2_rn(float x, float y) { return {x, y}; }
inline half2 __float2half2_rn(float a) { return {a, a}; }
inline half2 __float22half2_rn(float2 a) { return {a.x, a.y}; }
inline float2 __half22float2(half2 a) { return {a.x, a.y}; }
inline half __low2half(half2 a) { return a.x; }
inline half __high2half(half2 a) { return a.y; }
inline float __low2float(half2 a) { return a.x; }
inline float __high2float(half2 a) { return a.y; }

#define PAIRWISE(name, op)                                                       \
  inline half2 name(half2 a, half2 b) { return {a.x op b.x, a.y op b.y}; }       \
  inline half2 operator op(half2 a, half2 b) { return name(a, b); }              \
  inline half2& operator op##=(half2& a, half2 b) { return a = name(a, b); }
PAIRWISE(__hadd2, +) PAIRWISE(__hsub2, -) PAIRWISE(__hmul2, *) PAIRWISE(__h2div, /)
inline half2 __hfma2(half2 a, half2 b, half2 c) {
  return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};
}
