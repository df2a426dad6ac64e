"""What the constructs of the kernel language compute. The expected values are C++'s."""

import numpy
import pytest

import clarray
from samples import DEFAULT_FLOAT

# Passed at run time, so that the translator cannot fold the cases into constants.
INPUTS = {
    "zero": numpy.int32(0),
    "two": numpy.int32(2),
    "minus7": numpy.int32(-7),
    "lowest": numpy.int32(-(2**31)),
    "byte": numpy.uint8(200),
    "one_u": numpy.uint32(1),
    "big": numpy.int64(2**40),
    "yes": numpy.True_,
    "tenth": numpy.float32(0.1),
    "h": numpy.float16(2048),
}
RAW = numpy.array([[10, 11, 12], [13, 14, 15]], "float32")

PREAMBLE = """
#define SQUARE(v) ((v) * (v))
#define DECLARE(n) \\
  int item##n = n * two;
#if defined(SQUARE) && __CUDA_ARCH__ >= 600
typedef short narrow;
#else
typedef long narrow;
#endif
__constant__ int kPrimes[] = {2, 3, 5, 7};
constexpr double kThird = 1.0 / 3;

template <typename U> __device__ void swap(U& p, U& q) { U old = p; p = q; q = old; }
template <typename U> __device__ U halve(U v) { return v / 2; }
template <> __device__ bool halve<bool>(bool v) { return !v; }
template <int N, typename U> inline U power(U v) {
  if constexpr (N == 0) return 1; else return v * power<N - 1>(v);
}
__device__ int kind(int) { return 1; }
__device__ int kind(float) { return 2; }
__device__ int kind(double) { return 3; }
__device__ int add(int p, int q = 100) { return p + q; }
__device__ float total(const float* values, int count) {
  float sum = 0;
  while (count--) sum += *values++;
  return sum;
}
"""

# Each case leaves its result in `z`, a double. That is a float on a device without float64.
CASES = {
    # Integers
    "z = minus7 / two * 10 + minus7 % two": -31,
    "z = byte + byte": 400,
    "z = (unsigned char)(byte + byte)": 144,
    "z = ~byte": -201,
    "z = minus7 < one_u": 0,
    "z = minus7 * one_u": 2**32 - 7,
    "z = minus7 * big": -7 * 2**40,
    "z = (minus7 >> 1) + (two << two)": 4,
    "z = two | 1 ^ 7 & 5": 6,
    "z = (i + 7) / two + (i + 7) % minus7 + i / minus7": 3,
    "narrow n = 32767; n += two; z = n": -32767,
    # Undefined in C++, and a trap on CPUs
    "z = minus7 / zero + minus7 % zero + i / zero": 0,
    "z = lowest / (minus7 + 6) + lowest % (minus7 + 6)": -(2**31),
    "z = (two << (two * 16)) + (minus7 >> (two * 20))": -1,
    # bool
    "z = yes + yes + (two > 1) * 10 - !tenth": 12,
    "bool b = tenth; b += two; z = b + (bool)big + bool(byte + 56)": 3,
    "z = -(tenth < 1) + (tenth && big) * 5": 4,
    # Floats
    "z = tenth * 10": 1,
    "z = tenth * 10.0": float(numpy.float32(0.1)) * 10,
    "z = two * kThird": 2 / 3,
    "z = int(minus7 * 0.5f) + static_cast<float>(two) / 4": -2.5,
    "z = (yes ? two : tenth) / 4": 0.5,
    "int n = 7; n *= tenth * 5; z = n": 3,
    "z = two / 0.0": numpy.inf,
    "z = two / -0.0": -numpy.inf,
    "z = h + 1": 2049,
    "float16 g = h; g += 1; g++; z = g": 2048,
    "z = float16(tenth)": float(numpy.float16(0.1)),
    "z = max(tenth, 0) + min(minus7, 0.5) + max(byte, minus7)": float(numpy.float32(0.1)) + 193,
    # Order of evaluation
    "int n = two; z = n++; z = z * 10 + --n": 22,
    "int n = 0; zero && ++n; two || ++n; two && (n += 10); z = n": 10,
    "int n = 0, a[] = {1, 2}; a[n++] += 5; z = a[0] * 100 + a[1] * 10 + n": 621,
    "int p, q; p = q = two; z = (p++, p + q)": 5,
    # Statements
    "for (int k = 0; k < 9; ++k) { if (k == two) continue; if (k > 4) break; z += k; }": 8,
    "int n = minus7; do ++z; while (++n < -9);": 1,
    "switch (two) { case 1: z += 1; case 2: z += 2; case 3: z += 4; break; default: z = 9; }": 6,
    "if (zero) if (two) z = 1; else z = 2;": 0,
    "if (zero) z = 1; else if (minus7 > 0) z = 2; else z = 3;": 3,
    "int n = 1; { int n = two; z = n; } z += n * 10": 12,
    # Arrays, pointers and references
    "int a[2][3] = {{1}, {4, 5, 6}}; z = a[1][two] * 10 + a[0][two]": 60,
    "z = kPrimes[two] + sizeof(kPrimes) / sizeof(kPrimes[0])": 9,
    "int n = 1; int& alias = n; int* p = &alias; *p += two; z = n": 3,
    "float a[] = {1, 2, 4}; z = total(a, two) + total(&raw[1], two)": 26,
    "const float* p = &raw[0]; z = total(p, two); z += *p": 31,
    "const float *p = &raw[0], *q = p + 5; z = (q - p) * (p < q) + q[-two]": 18,
    "const float* p = NULL; if (!p) p = &raw[{1, two}]; z = *p": 15,
    "z = raw.ndim * 100 + raw.shape()[1] * 10 + raw.size()": 236,
    "z = *(const int*)&raw[0]": int(RAW.view("int32")[0, 0]),
    # Functions and macros
    "int p = two, q = minus7; swap(p, q); z = p * 10 + q": -68,
    "z = halve(minus7) + halve<float>(minus7) + halve(!yes)": -5.5,
    "z = power<3>(minus7)": -343,
    "z = kind(byte) * 1000 + kind(h) * 100 + kind(tenth * two) * 10 + kind(tenth * 2.0)": 1223,
    "z = add(two) + add(two, tenth * 15)": 105,
    "DECLARE(1) DECLARE(2) z = SQUARE(item1 + item2)": 36,
    "auto n = byte; decltype(n + n) m = n + n; n = m; z = m - n": 256,
}


@pytest.fixture(scope="module")
def results():
    """All the cases share one kernel, since each kernel takes a while to build."""
    kernel = clarray.ElementwiseKernel(
        ", ".join(f"{value.dtype} {name}" for name, value in INPUTS.items()) + ", raw float32 raw",
        f"raw {DEFAULT_FLOAT} out",
        "\n".join(f"{{ double z = 0; {case}; out[{n}] = z; }}" for n, case in enumerate(CASES)),
        preamble=PREAMBLE,
    )
    out = kernel(*INPUTS.values(), clarray.asarray(RAW), clarray.empty(len(CASES)), size=1)
    return dict(zip(CASES, out.get(), strict=True))


@pytest.mark.parametrize("case", CASES)
def test_construct(case, results):
    assert results[case] == numpy.array(CASES[case], DEFAULT_FLOAT)
