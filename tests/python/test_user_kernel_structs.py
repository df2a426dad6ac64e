"""Structs, enums, namespaces and the built-in library. The expected values are C++'s."""

import numpy
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import clarray
from samples import whole_numbers

PREAMBLE = """
#include <cupy/carray.cuh>
#include <cuda/std/limits>
struct Pair { int a; float b; };
typedef struct { Pair pairs[2]; short tail[2][2]; } Nest;
struct Defaults { int a = 5; Pair pair = {6, 7}; int zero; };
union Bits { float real; unsigned word; unsigned char bytes[4]; };
enum Color { kRed, kGreen = 5, kBlue };
enum class Mode : unsigned char { kOff, kOn = 200 };
enum { kUnnamed = kBlue + 1 };

template <typename U, int N = 3> class Vec {
 public:
  static constexpr int kLength = N;
  typedef U Element;
  Vec() = default;
  explicit Vec(U all) { for (U& item : at_) item = all; }
  Vec(U a, U b) : at_{a, b} {}
  U& operator[](int k) { return at_[k]; }
  const U& operator[](int k) const { return this->at_[k]; }
  Vec& operator+=(const Vec& other) {
    for (int k = 0; k < N; ++k) at_[k] += other[k];
    return *this;
  }
  friend Vec operator+(Vec a, const Vec& b) { return a += b; }
  Vec operator-() const { return scaled<-1>(); }
  template <int kBy> Vec scaled() const { Vec v = *this; for (auto& e : v.at_) e *= kBy; return v; }
  U total() const;
  static Vec unit(int k) { Vec v; v[k] = 1; return v; }
 private:
  U at_[N];
};
template <typename U, int N> U Vec<U, N>::total() const {
  U sum = 0;
  for (U item : at_) sum += item;
  return sum;
}
template <typename U, int N> U last(const Vec<U, N>& v) { return v[N - 1]; }

struct Counter {
  int count;
  Counter(int start) : count(start) {}
  Counter() : Counter(40) {}
  Counter(const Counter& other) : count(other.count + 100) {}
  void operator=(const Counter& other) { count = other.count + 1000; }
  Counter& operator++() { ++count; return *this; }
  int operator++(int) { return count++; }
  int operator()(int by) const { return count * by; }
  operator int() const { return count; }
};
struct Holder { Counter counters[2]; };
struct View { const float* data; float operator()(int k) const { return data[k]; } };

template <typename U> struct Traits { static const int kKind = 0; };
template <> struct Traits<float> { static const int kKind = 1; };
template <typename U> struct Traits<U*> { enum { kKind = 2 }; };
template <typename U, int N> struct Traits<Vec<U, N>> { static const int kKind = 10 * N; };
template <int N> struct Factorial { static const int value = N * Factorial<N - 1>::value; };
template <> struct Factorial<0> { static const int value = 1; };
constexpr int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
template <typename U> std::enable_if_t<std::is_integral_v<U>, int> sort(U) { return 1; }
template <typename U> typename std::enable_if<!std::is_integral<U>::value, int>::type sort(U) {
  return 2;
}
template <typename U> const U& larger(const U& a, const U& b) { return a < b ? b : a; }
template <typename F> int apply(F f) { return f(3); }

float clamp(float low, float high, float v) { return v < low ? low : v; }
int which(int) { return 1; }
int which(Color) { return 2; }
namespace outer {
int which(double) { return 3; }
int nearest() { return which(0); }
namespace inner { const int kDepth = 2; struct Tag {}; int found(Tag) { return 4; } }
}
namespace deep = outer::inner;
float3 operator*(float3 v, float by) { return make_float3(v.x * by, v.y * by, v.z * by); }
const float3 kUp = {0, 1, 0};
const Pair kPairs[] = {{1, 2}, {3, 4}};
const float kRoot = sqrtf(16);
"""

# `two` is an int, and `raw` holds 10, 11, 12... Each case leaves its result in `z`.
CASES = {
    # Aggregates
    "Pair p = {two, 0.5f}, q = p; q.a++; z = p.a * 10 + q.a + q.b": 23.5,
    "Nest n = {{{1}, {two}}, 5, 6, 7}; z = n.pairs[1].a * 100 + n.tail[1][0] + n.tail[1][1]": 207,
    "Defaults d, e{two}; z = d.a * 1000 + e.a * 100 + e.pair.b * 10 + d.zero": 5270,
    "Pair p{}; Pair* q = &p; q->a = two; (*q).b = 3; p = {p.a + 1, p.b}; z = p.a * p.b": 9,
    "z = sizeof(Nest) * 100 + alignof(float4) + sizeof(float3) + sizeof(Mode)": 2429,
    "Bits bits; bits.real = two; z = bits.bytes[3] + (bits.word >> 30)": 65,
    "struct Local { int k; int twice() { return 2 * k; } } local = {two}; z = local.twice()": 4,
    "z = kPairs[two - 1].b + kUp.y + kRoot + (kUp * two).y": 11,
    "View view{&raw[1]}; z = view(two)": 13,
    # Members and operators
    "Vec<float> v(two), w(1, 5); z = (v + -w).total() * 10 + last(v) + v.kLength": 5,
    "auto v = Vec<int, 4>::unit(two); (v += v)[0] = 7; z = v.scaled<3>().total()": 27,
    "Vec<Vec<int, 2>>::Element v{two, 3}; z = last(v)": 3,
    "Counter c; ++++c; z = c++; z = z * 100 + c": 4243,
    "Counter c = two, d = c; c = d; z = c + d / 1000.0f * 0 + apply(Counter(two))": 1108,
    "Holder h, g = h; h = g; z = g.counters[1].count + h.counters[0].count": 140 + 1140,
    # Templates and constants
    "z = Traits<int>::kKind + Traits<float>::kKind + Traits<int*>::kKind": 3,
    "z = Traits<Vec<char, 4>>::kKind + Factorial<5>::value": 160,
    "int a[fibonacci(6)]; z = sizeof(a) + sort(two) * 100 + sort(0.5) * 1000": 2132,
    # Enums and namespaces
    "Color c = Color(two + 4); z = (c == kBlue) + which(c) * 10 + which(c + 1) + kUnnamed": 29,
    "Mode m = two ? Mode::kOn : Mode::kOff; switch (m) { case Mode::kOn: z = int(m); }": 200,
    "z = outer::nearest() * 100 + found(deep::Tag()) * 10 + deep::kDepth + ::which(0.5)": 343,
    "using namespace outer; using inner::kDepth; z = which(0.5) * 10 + which(0) + kDepth": 33,
    "float std = two; z = std::max<float>(std, 1) + std::pow(std, 2.0f)": 6,
    # Objects as results
    "int a = 1, b = 5; (two ? a : b) = 7; (a += 1) *= 2; ++(++b); z = a * 10 + b": 167,
    "int a = 1, b = two; const int& most = larger(a, b); b = 9; z = most": 9,
    "int a[2][2] = {1, 2, 3, 4}; int (*row)[2] = a; int* at[] = {a[1], *row}; z = at[0][1]": 4,
    "int a = 1; int* p; p = &a; int** q = &p; **q += two; z = a": 3,
    # The library
    "z = std::numeric_limits<short>::lowest() + cuda::std::numeric_limits<half>::max()": 32736,
    "int a = 1, b = two; std::swap(a, b); z = a * 10 + std::clamp(7, b, a)": 22,
    "z = clamp(1, 9, two)": 2,
    "int4 v = make_int4(1, two, 3, 4); dim3 d(two); z = v.y * v.w + d.x + d.z": 11,
    "z = __ffs(two * 4) * 1000 + (__brev(two) >> 24) + __mul24(-two, 3) + __sad(1, two, 5)": 4064,
    "z = __byte_perm(0x04030201, 0x08070605, 0x0050 + two) & 0xffff": 0x0603,
    "z = __half_as_ushort(__hadd(half(two), __ushort_as_half(0x3c00)))": 0x4200,
    "float whole; z = modff(two * 1.25f, &whole) + whole": 2.5,
    "complex<float> c(two, 1); c *= c; z = c.real() * 10 + imag(c / 2) + (c == conj(c))": 32,
}


@pytest.fixture(scope="module")
def results():
    """All the cases share one kernel, since each kernel takes a while to build."""
    kernel = clarray.ElementwiseKernel(
        "int32 two, raw float32 raw",
        "raw float32 out",
        "\n".join(f"{{ float z = 0; {case}; out[{n}] = z; }}" for n, case in enumerate(CASES)),
        preamble=PREAMBLE,
    )
    raw = clarray.arange(10, 16, dtype="float32")
    out = kernel(2, raw, clarray.empty(len(CASES), "float32"), size=1)
    return dict(zip(CASES, out.get(), strict=True))


@pytest.mark.parametrize("case", CASES)
def test_construct(case, results):
    assert results[case] == CASES[case]


BEST = """
template <typename U> struct Best {
  U value;
  long long at;
  Best() : at(-1) {}
  Best(U value, long long at) : value(value), at(at) {}
};
template <typename U> Best<U> better(const Best<U>& a, const Best<U>& b) {
  if (a.at < 0 || b.at < 0) return a.at < 0 ? b : a;
  return a.value > b.value || (a.value == b.value && a.at < b.at) ? a : b;
}
"""


@pytest.mark.parametrize(("identity", "axis"), [(None, 1), ("0, -1", 0)])
def test_a_struct_as_the_reduce_type(identity, axis):
    kernel = clarray.ReductionKernel(
        "T x",
        "T most, int64 at",
        "Best<T>(x, _J)",
        "better(a, b)",
        "most = a.value; at = a.at",
        identity,
        reduce_type="Best<T>",
        preamble=BEST,
    )
    x = whole_numbers((70, 300), "float16")
    most, at = kernel(clarray.asarray(x), axis=axis)
    assert_array_equal(most.get(), x.max(axis))
    assert_array_equal(at.get(), x.argmax(axis))


def test_each_element_has_its_own_local_array():
    code = "T a[4] = {}; a[k & 3] = x; y = a[k >> 2 & 3]"
    x, k = numpy.arange(1, 1001, dtype="float32"), numpy.arange(1000, dtype="int32")
    y = clarray.ElementwiseKernel("T x, int32 k", "T y", code)(*map(clarray.asarray, (x, k)))
    assert_array_equal(y.get(), x * (k & 3 == k >> 2 & 3))


def test_complex_parameters():
    x = whole_numbers((3, 5), "complex64")
    z = clarray.asarray(x)
    code = "y = sqrt(x) * by + r[0] * 0.5; y.imag(y.imag() + r[i].real()); size = abs(x)"
    kernel = clarray.ElementwiseKernel("T x, T by, raw T r", "T y, float32 size", code)
    y, size = kernel(z, 1 + 2j, z[::-1])
    assert_allclose(y.get(), numpy.sqrt(x) * (1 + 2j) + x[2, 0] / 2 + 1j * x[::-1].real, atol=1e-5)
    assert_allclose(size.get(), abs(x), rtol=1e-6)
    squares = clarray.ReductionKernel("T x", "T y", "x * x", "a + b", "y = a", "0")
    assert_array_equal(squares(z, axis=1).get(), (x * x).sum(1))
    with pytest.raises(clarray.CompileError, match="cannot convert 'complex<float>' to 'float'"):
        clarray.ElementwiseKernel("T x", "float32 y", "y = x")(z)


def test_the_indexer_gives_each_axis():
    code = (
        "const ptrdiff_t* at = _ind.get(); y = r[at] + at[1] * SCALE + _ind.shape()[_ind.ndim - 1]"
    )
    kernel = clarray.ElementwiseKernel("raw T r", "T y", code, options=("-DSCALE=100", "-O3"))
    r = whole_numbers((2, 3, 4), "int32")
    y = kernel(clarray.asarray(r), clarray.empty((4, 3, 2), "int32").T)
    assert_array_equal(y.get(), r + 100 * numpy.arange(3)[:, None] + 4)
