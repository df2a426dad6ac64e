// Follows complex.cl: the elementary functions, with C99's branch cuts, on which the sign of a zero
// picks the side. The square root, tanh and the inverse functions take Kahan's forms, which do not
// cancel.

static inline T COMPLEX(sqrt)(T a) {
  if (isinf(a.y)) return (T)(INFINITY, a.y);
  if (a.x == 0 && a.y == 0) return (T)(0, a.y);
  const R extent = COMPLEX(extent)(a);
  const R root_scale = extent > REAL(MAX) / 4 ? 0.5f : extent < 4 * REAL(MIN) ? 0x1p27f : 1;
  const T scaled = a * (root_scale * root_scale);
  const R larger = sqrt((fabs(scaled.x) + hypot(scaled.x, scaled.y)) / 2) / root_scale;
  const R smaller = fabs(a.y) / (2 * larger);
  return a.x >= 0 ? (T)(larger, copysign(smaller, a.y)) : (T)(smaller, copysign(larger, a.y));
}

// factor * e^x * (cos y, sin y). Either part may be finite though e^x is not.
static inline T COMPLEX(scaled_exp)(R x, R y, R factor) {
  if (isinf(x) && !isfinite(y)) return x < 0 ? (T)(0) : (T)(x, NAN);
  const int is_large = x > REAL(MAX_EXP) / 2;
  const R power = exp(is_large ? x / 2 : x);
  const T result = (T)(cos(y), sin(y)) * (power * factor) * (is_large ? power : 1);
  return (T)(result.x, y == 0 ? y : result.y);
}

static inline T COMPLEX(exp)(T a) { return COMPLEX(scaled_exp)(a.x, a.y, 1); }

static inline T COMPLEX(expm1)(T a) {
  const T power = COMPLEX(exp)(a);
  const R half_sine = sin(a.y / 2);
  return (T)(fabs(a.x) < 1 ? expm1(a.x) * cos(a.y) - 2 * half_sine * half_sine : power.x - 1,
             power.y);
}

// log |a|
static inline R COMPLEX(log_size)(T a) {
  const R larger = COMPLEX(extent)(a), smaller = fmin(fabs(a.x), fabs(a.y));
  const R scale = larger > REAL(MAX) / 2 ? 0.5f : 1;
  const R size = hypot(a.x * scale, a.y * scale);
  if (size > 0.75f && size < 1.5f) {
    return log1p((larger - 1) * (larger + 1) + smaller * smaller) / 2;
  }
  return log(size) + (scale < 1 ? MATH(LN2) : 0);
}

static inline T COMPLEX(log)(T a) { return (T)(COMPLEX(log_size)(a), atan2(a.y, a.x)); }

static inline T COMPLEX(log1p)(T a) {
  const T far = COMPLEX(log)((T)(1 + a.x, a.y));
  return (T)(COMPLEX(extent)(a) < 0.5f ? log1p(a.x * (2 + a.x) + a.y * a.y) / 2 : far.x, far.y);
}

// As in NumPy, a small whole exponent multiplies, so that exact powers come out exact.
static inline T COMPLEX(power)(T a, T b) {
  if (b.x == 0 && b.y == 0) return (T)(1, 0);
  if (a.x == 0 && a.y == 0) return (T)(b.x > 0 ? 0 : NAN);
  if (b.y != 0 || b.x != trunc(b.x) || fabs(b.x) >= 100) {
    return COMPLEX(exp)(COMPLEX(multiply)(b, COMPLEX(log)(a)));
  }
  const int count = (int)fabs(b.x);
  T result = a;
  for (int bit = 30 - clz(count); bit >= 0; --bit) {
    result = COMPLEX(multiply)(result, result);
    if (count >> bit & 1) result = COMPLEX(multiply)(result, a);
  }
  return b.x < 0 ? COMPLEX(divide)((T)(1, 0), result) : result;
}

// Past this, e^-x is lost beside e^x.
#define ONE_SIDED 20

static inline T COMPLEX(sinh)(T a) {
  if (fabs(a.x) > ONE_SIDED) {
    return COMPLEX(scaled_exp)(fabs(a.x), a.y, 0.5f) * (T)(copysign((R)1, a.x), 1);
  }
  return (T)(a.x == 0 && !isfinite(a.y) ? a.x : sinh(a.x) * cos(a.y),
             a.y == 0 ? a.y : cosh(a.x) * sin(a.y));
}

static inline T COMPLEX(cosh)(T a) {
  if (fabs(a.x) > ONE_SIDED) {
    return COMPLEX(scaled_exp)(fabs(a.x), a.y, 0.5f) * (T)(1, copysign((R)1, a.x));
  }
  const int has_no_sine = (a.x == 0 && !isfinite(a.y)) || (a.y == 0 && isnan(a.x));
  return (T)(cosh(a.x) * cos(a.y), has_no_sine ? 0 : sinh(a.x) * sin(a.y));
}

static inline T COMPLEX(tanh)(T a) {
  if (isinf(a.x) || (fabs(a.x) > ONE_SIDED && isfinite(a.y))) {
    const R rest = isfinite(a.y) ? 4 * sin(a.y) * cos(a.y) * exp(-2 * fabs(a.x)) : 0;
    return (T)(copysign((R)1, a.x), rest);
  }
  const R tangent = tan(a.y), secant_squared = 1 + tangent * tangent, s = sinh(a.x);
  const R divisor = 1 + secant_squared * s * s;
  return (T)(a.x == 0 ? a.x : secant_squared * sqrt(1 + s * s) * s / divisor,
             a.y == 0 ? a.y : tangent / divisor);
}

#undef ONE_SIDED

// Swapping the parts turns an odd hyperbolic function into its circular twin, and back.
static inline T COMPLEX(sin)(T a) { return COMPLEX(sinh)(a.yx).yx; }
static inline T COMPLEX(cos)(T a) { return COMPLEX(cosh)(COMPLEX(times_i)(a)); }
static inline T COMPLEX(tan)(T a) { return COMPLEX(tanh)(a.yx).yx; }

// Whether 1 is lost beside it.
static inline int COMPLEX(is_far)(T a) { return COMPLEX(extent)(a) > 1 / REAL(EPSILON); }

// arcsin, or the conjugate of arccos.
static inline T COMPLEX(inverse_sine)(T a, int is_cosine) {
  if (COMPLEX(is_far)(a)) {
    return (T)(is_cosine ? atan2(fabs(a.y), a.x) : atan2(a.x, fabs(a.y)),
               copysign(COMPLEX(log_size)(a) + MATH(LN2), a.y));
  }
  if (a.x == 0 && isnan(a.y)) return (T)(is_cosine ? MATH(PI_2) : a.x, a.y);
  const T p = COMPLEX(sqrt)((T)(1 - a.x, -a.y)), q = COMPLEX(sqrt)((T)(1 + a.x, a.y));
  return (T)(is_cosine ? 2 * atan2(p.x, q.x) : atan2(a.x, p.x * q.x - p.y * q.y),
             asinh(p.x * q.y - q.x * p.y));
}

static inline T COMPLEX(asin)(T a) { return COMPLEX(inverse_sine)(a, 0); }
static inline T COMPLEX(acos)(T a) { return COMPLEX(inverse_sine)(a, 1) * (T)(1, -1); }
static inline T COMPLEX(asinh)(T a) { return COMPLEX(asin)(a.yx).yx; }

static inline T COMPLEX(acosh)(T a) {
  const T angle = COMPLEX(acos)(a);
  return (T)(fabs(angle.y), copysign(angle.x, a.y));
}

static inline T COMPLEX(atanh)(T a) {
  const R x = fabs(a.x), y = fabs(a.y);
  if (COMPLEX(is_far)(a)) {
    const R size = hypot(x / 2, y / 2);
    const R angle = isnan(size) || isnan(y) ? NAN : MATH(PI_2);
    return copysign((T)(isinf(size) ? 0 : x / 4 / size / size, angle), a);
  }
  const R real = x == 1 && y < REAL(EPSILON) ? (MATH(LN2) - log(y)) / 2
                                             : log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
  return copysign((T)(x == 0 ? 0 : real, atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2), a);
}

static inline T COMPLEX(atan)(T a) { return COMPLEX(atanh)(a.yx).yx; }
