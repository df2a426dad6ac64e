// The types and functions of cuComplex.h.

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

#define THROUGH_COMPLEX(Z, T, name, op)                                      \
  inline Z name(Z a, Z b) {                                                  \
    const complex<T> z = complex<T>(a.x, a.y) op complex<T>(b.x, b.y);       \
    return {z.real(), z.imag()};                                             \
  }

#define FUNCTIONS(Z, T, f)                                                   \
  inline Z make_##Z(T x, T y) { return {x, y}; }                             \
  inline T cuCreal##f(Z a) { return a.x; }                                   \
  inline T cuCimag##f(Z a) { return a.y; }                                   \
  inline T cuCabs##f(Z a) { return hypot(a.x, a.y); }                        \
  inline Z cuConj##f(Z a) { return {a.x, -a.y}; }                            \
  THROUGH_COMPLEX(Z, T, cuCadd##f, +) THROUGH_COMPLEX(Z, T, cuCsub##f, -)    \
  THROUGH_COMPLEX(Z, T, cuCmul##f, *) THROUGH_COMPLEX(Z, T, cuCdiv##f, /)    \
  inline Z cuCfma##f(Z a, Z b, Z c) { return cuCadd##f(cuCmul##f(a, b), c); }

FUNCTIONS(cuFloatComplex, float, f)
FUNCTIONS(cuDoubleComplex, double, )
inline cuComplex make_cuComplex(float x, float y) { return {x, y}; }
inline cuDoubleComplex cuComplexFloatToDouble(cuComplex a) { return {a.x, a.y}; }
inline cuComplex cuComplexDoubleToFloat(cuDoubleComplex a) { return {a.x, a.y}; }
