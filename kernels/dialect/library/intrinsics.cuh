// The functions of CUDA's that take more than one expression in OpenCL C.

template <typename T> T __ldg(const T* p) { return *p; }
template <typename T> T __ldca(const T* p) { return *p; }
template <typename T> T __ldcs(const T* p) { return *p; }
template <typename T> T __ldcg(const T* p) { return *(const volatile T*)p; }
template <typename T> T __ldcv(const T* p) { return *(const volatile T*)p; }
inline void __threadfence_block() { __threadfence(); }
inline void __threadfence_system() { __threadfence(); }
inline void __trap() { assert(false); }
inline long __builtin_expect(long value, long) { return value; }
inline void __builtin_assume(bool) {}

inline int __ffs(unsigned x) { return 32 - __clz(x & -x); }
inline int __ffsll(unsigned long long x) { return 64 - __clzll(x & -x); }
inline int __mul24(int a, int b) { return (a << 8 >> 8) * (b << 8 >> 8); }
inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
inline unsigned __sad(int a, int b, unsigned c) { return unsigned(max(a, b)) - min(a, b) + c; }
inline unsigned __usad(unsigned a, unsigned b, unsigned c) { return max(a, b) - min(a, b) + c; }
inline unsigned umin(unsigned a, unsigned b) { return min(a, b); }
inline unsigned umax(unsigned a, unsigned b) { return max(a, b); }
inline long long llmin(long long a, long long b) { return min(a, b); }
inline long long llmax(long long a, long long b) { return max(a, b); }

inline unsigned __brev(unsigned x) {
  x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
  x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
  x = (x & 0x0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f);
  return x << 24 | (x & 0xff00) << 8 | (x >> 8 & 0xff00) | x >> 24;
}
inline unsigned long long __brevll(unsigned long long x) {
  return (unsigned long long)__brev(x) << 32 | __brev(x >> 32);
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned choices) {
  const unsigned long long bytes = (unsigned long long)high << 32 | low;
  unsigned result = 0;
  for (int k = 0; k < 4; ++k) result |= (bytes >> 8 * (choices >> 4 * k & 7) & 255) << 8 * k;
  return result;
}

inline int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
inline int __double2loint(double x) { return __double_as_longlong(x); }
inline double __hiloint2double(int high, unsigned low) {
  return __longlong_as_double((long long)high << 32 | low);
}

inline void sincospi(double x, double* s, double* c) { *s = sinpi(x), *c = cospi(x); }
inline void sincospif(float x, float* s, float* c) { *s = sinpi(x), *c = cospi(x); }

#define WRAPPING_ATOMIC(name, next)                                               \
  inline unsigned name(unsigned* target, unsigned limit) {                        \
    unsigned old = 0, seen;                                                       \
    while ((seen = atomicCAS(target, old, next)) != old) old = seen;              \
    return old;                                                                   \
  }
WRAPPING_ATOMIC(atomicInc, old >= limit ? 0 : old + 1)
WRAPPING_ATOMIC(atomicDec, old == 0 || old > limit ? limit : old - 1)

inline void* memcpy(void* to, const void* from, size_t bytes) {
  for (size_t k = 0; k < bytes; ++k) ((char*)to)[k] = ((const char*)from)[k];
  return to;
}
inline void* memset(void* to, int byte, size_t bytes) {
  for (size_t k = 0; k < bytes; ++k) ((char*)to)[k] = byte;
  return to;
}
