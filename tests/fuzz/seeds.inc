// The valid kernels that inputs.cpp damages. An elementwise kernel's parameters are
// `T x, int32 n, raw T r` and `T y, raw T w`.
// clang-format off
{Input::kElementwise, {"T s = 0; for (int k = 0, m = n; k < m; ++k) { s += r[i * n + k] / 2.0f; } y = n > 1 ? s : -x", ""}},
{Input::kElementwise, {R"(ptrdiff_t at[] = {i / n, i % r.shape()[1]}; atomicAdd(&w[at], x); assert(n >= 0 && "why");)", ""}},
{Input::kElementwise, {"const T* p = &r[0]; T a[2][2] = {{1, x}, {*p++}}; T* q = a[n]; y = q[1] + (p - &r[1] << n);", ""}},
{Input::kElementwise, {"switch (n & 3) { case 0: y = 1; break; default: continue; } do y *= x; while (y < 1e3);", ""}},
{Input::kElementwise, {"auto k = static_cast<unsigned char>(x); double d = pow(x, k) + erfinv(.5); w[k] /= sizeof(d)", ""}},
{Input::kElementwise, {"T& z = w[{0, n}]; swap(z, y); if (!y) return; else if (x) y = pick<int, 2>(x), z--;", R"(
  template <typename U> __device__ void swap(U& a, U& b) { U c = a; a = b; b = c; }
  template <class R, int N = 1> inline R pick(const T& v, bool up = true) { return v * N; })"}},
{Input::kElementwise, {"STEP(0) STEP(1) y = v0 + v1 + kTable[n] + f(&y) + f(half(x));", R"(
#define STEP(k) \
  T v##k = x * k; // note
#if defined(STEP) && 2 > 1
  typedef float F;
#else
#error no
#endif
  __constant__ F kTable[] = {1, 2 * M_PI};
  F f(const F* p) { return p != NULL ? p[0] : 0; } auto f(float16 h) { return max(h, h); })"}},
{Input::kElementwise, {"V<T, 2> v(x), u{1, 2}; (v += u)[n] = 3; for (auto& e : v.at) y += e; y = (-v).sum() + V<int>::kN", R"(
  template <class U, int N = 3> struct V {
    static constexpr int kN = N; U at[N];
    explicit V(U a = 0) : at{a} {} V(U a, U b) : V(a + b) {}
    U& operator[](int k) { return this->at[k]; }
    V& operator+=(const V& o) { at[0] += o.at[0]; return *this; }
    friend V operator-(V v) { return {v[0], 1}; }
    U sum() const;
  };
  template <class U, int N> U V<U, N>::sum() const { return at[N - 1]; })"}},
{Input::kElementwise, {"using namespace a; B b = {{1}, 2, kTwo}; W c = b.p.k, d = c; d = c++; y = f(b) + d + Is<W*>::value + g(fact(3))", R"(
  namespace a { enum E { kOne = 1, kTwo }; struct B { union { int k; float v; } p, q; E e = kOne; };
    int f(const B& b) { return b.e; } }
  class W { public: int k; W(int k) : k(k) {} W(const W& o) : k(o.k) {} operator int() const { return k; }
    W operator++(int) { return k++; } };
  template <class U> struct Is { enum { value }; }; template <class U> struct Is<U*> { static const int value = 1; };
  constexpr int fact(int n) { return n ? n * fact(n - 1) : 1; }
  template <class U> std::enable_if_t<std::is_integral<U>::value, U> g(U u) { return std::numeric_limits<U>::max(); })"}},
{Input::kElementwise, {R"(complex<float> z(x, 1); z *= exp(z) / 2; y = z.real() + r[_ind.get()]; printf("%d %5.2f\n", n, y))", ""}},
{Input::kReduction, {"x * r[_j] + _J", "max(a, b)", "y = a / _in_ind.size()", "", "", "const T"}},
{Input::kReduction, {"P<T>(x, _J)", "a.v < b.v ? b : a", "y = a.at", "0, -1",
  "template <class U> struct P { U v; int at; P(U v, int(at)) : v(v), at(at) {} };", "P<T>"}},
{Input::kRaw, {R"(
#include <cuda_fp16.h>
  template <class T, int N> __device__ T total(T (*tile)[N]) {
    for (unsigned s = N / 2; s > 0; s >>= 1) { if (threadIdx.x < s) tile[0][threadIdx.x] += tile[1][s]; __syncthreads(); }
    return **tile;
  }
  template <int N> __global__ void __launch_bounds__(64) k(const half* __restrict__ x, float* y, int n) {
    __shared__ float tile[2][N];
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    if (t >= n) return;
#pragma unroll 2
    for (int j = 0; j < 2; j++) tile[j][t] = x[t];
    do { if (t & 1) continue; atomicAdd(y, total(tile)); } while (__syncthreads_or(t--));
  })", "k<8>"}},
{Input::kRaw, {R"(
  struct __align__(8) P { char c; float at[2]; __device__ void move(float2 by) { at[1] += by.y; } };
  __constant__ float gain[2] = {1, 2}; __device__ P last;
  extern "C" { __global__ void k(P* p, P one, void* bytes, bool flag) {
    extern __shared__ char memory[];
    volatile float* v; v = (float*)memory; v[threadIdx.y] += gain[flag]; ++v[0];
    float4 q = reinterpret_cast<float4*>(bytes)[1], *rows[2] = {&q, &q};
    p->move(make_float2(q.x, rows[1]->w)); last = flag ? p[1] : one; sincosf(q.z, p->at, &q.y);
  } })", "k"}},
{Input::kRaw, {R"(
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define K(name) __kernel __attribute__((reqd_work_group_size(1, 1, 1))) void name
  typedef __global float4* Rows; typedef struct { int n; } S;
  K(k)(Rows a, constant unsigned char b[], __local int* c, S s, const ulong n);
  K(k)(Rows a, constant unsigned char b[], __local int* c, S s, const ulong n) { a[get_global_id(0)].x = b[n]; }
  kernel void other(global float4* a) { k(a, 0, 0, (S){1}, 2); })", "k"}},
// clang-format on
