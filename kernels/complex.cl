// Complex arithmetic. The engine adds this to a program that names one of its functions, once for
// each precision, with these defined:
//   T, R        the complex type, whose parts are `x` and `y`, and the type of a part
//   COMPLEX(f)  the function's full name, such as clarray_complex64_multiply
//   REAL(NAME)  a limit of R, such as FLT_MAX
//   MATH(NAME)  a constant of type R, such as M_LN2_F
//
// Comparisons order by the real part and then the imaginary one, and are false if any part is NaN.

static inline int COMPLEX(isnan)(T a) { return isnan(a.x) | isnan(a.y); }
static inline int COMPLEX(equal)(T a, T b) { return (a.x == b.x) & (a.y == b.y); }

static inline int COMPLEX(less)(T a, T b) {
  return ((a.x < b.x) & !isnan(a.y) & !isnan(b.y)) | ((a.x == b.x) & (a.y < b.y));
}

static inline int COMPLEX(less_equal)(T a, T b) {
  return COMPLEX(less)(a, b) | COMPLEX(equal)(a, b);
}

static inline T COMPLEX(maximum)(T a, T b) {
  return COMPLEX(isnan)(a) | COMPLEX(less_equal)(b, a) ? a : b;
}

static inline T COMPLEX(minimum)(T a, T b) {
  return COMPLEX(isnan)(a) | COMPLEX(less_equal)(a, b) ? a : b;
}

// The size of the larger part.
static inline R COMPLEX(extent)(T a) { return fmax(fabs(a.x), fabs(a.y)); }

static inline T COMPLEX(times_i)(T a) { return (T)(-a.y, a.x); }

static inline T COMPLEX(multiply)(T a, T b) {
  return (T)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

// Smith's method, which squares nothing. Huge operands are halved, so that no sum overflows.
static inline T COMPLEX(divide)(T a, T b) {
  const R scale = fmax(COMPLEX(extent)(a), COMPLEX(extent)(b)) > REAL(MAX) / 2 ? 0.5f : 1;
  const int is_flat = fabs(b.x) >= fabs(b.y);
  const T p = (is_flat ? a : COMPLEX(times_i)(a)) * scale;
  const T q = (is_flat ? b : COMPLEX(times_i)(b)) * scale;
  const R ratio = q.y / q.x, divisor = q.x + q.y * ratio;
  const T quotient = (T)(p.x + p.y * ratio, p.y - p.x * ratio) / divisor;
  return ((b.x == 0) & (b.y == 0)) ? a / fabs(b) : quotient;
}

// a / |a|
static inline T COMPLEX(sign)(T a) {
  if (isinf(a.x) && isinf(a.y)) return (T)(NAN);
  if (isinf(a.x)) return (T)(copysign((R)1, a.x), 0);
  if (isinf(a.y)) return (T)(0, copysign((R)1, a.y));
  if (a.x == 0 && a.y == 0) return (T)(0);
  const T safe = COMPLEX(extent)(a) > REAL(MAX) / 2 ? a / 2 : a;
  return safe / hypot(safe.x, safe.y);
}
