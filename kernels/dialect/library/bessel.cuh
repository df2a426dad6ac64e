// CUDA's Bessel functions, all in double. Beside a zero of theirs, the error is small in absolute
// terms only, as CUDA's is.

struct __Bessel { double j0, j1, y0, y1; };

// The sums of the even and the odd terms of Hankel's expansion, with `sign` between those of each.
inline void __hankel(int order, double x, double sign, double& even, double& odd) {
  double term = 1;
  even = 1, odd = 0;
  for (int k = 1; k < 24; ++k) {
    term *= (4 * order * order - (2 * k - 1) * (2 * k - 1)) / (8 * k * x) * (k % 2 ? 1 : sign);
    (k % 2 ? odd : even) += term;
  }
}

// For x >= 0.
inline __Bessel __bessel(double x) {
  const double shift = log(x / 2) + 0.57721566490153286061;
  if (isinf(x)) return {};
  if (x < 1e-9) return {1, x / 2, M_2_PI * shift, -M_2_PI / x};
  if (!(x < 25)) {
    const double size = rsqrt(M_PI) * rsqrt(x), sum = sin(x) + cos(x), difference = sin(x) - cos(x);
    double p0, q0, p1, q1;
    __hankel(0, x, -1, p0, q0), __hankel(1, x, -1, p1, q1);
    return {size * (p0 * sum - q0 * difference), size * (p1 * difference + q1 * sum),
            size * (p0 * difference + q0 * sum), size * (q1 * difference - p1 * sum)};
  }
  // Miller's recurrence runs down the orders, and sums Neumann's series for Y on the way.
  double above = 0, own = 1e-20, total = 0, for_y0 = 0, for_y1 = 0;
  for (int k = int(x) + 12; k > 0; --k) {
    const double below = 4 * k / x * own - above, weight = (k % 2 ? -1.0 : 1.0) / k;
    total += 2 * own, for_y0 += weight * own, for_y1 += weight * (below - above);
    own = (4 * k - 2) / x * below - own, above = below;
    const double scale = fabs(own) > 1 ? 1e-20 / fabs(own) : 1;
    own *= scale, above *= scale, total *= scale, for_y0 *= scale, for_y1 *= scale;
  }
  total += own;
  const double j0 = own / total, j1 = above / total;
  return {j0, j1, M_2_PI * (shift * j0 - 2 * for_y0 / total),
          M_2_PI * (shift * j1 - j0 / x + for_y1 / total)};
}

inline double __bessel_up(int order, double x, double zeroth, double first) {
  for (int k = 1; k <= order && !isinf(zeroth); ++k) {
    const double next = 2 * k / x * first - zeroth;
    zeroth = first, first = next;
  }
  return zeroth;
}

// Going up is stable only below x. Above it, a continued fraction gives the orders' ratios.
inline double jn(int order, double x) {
  if (order < 0 || isnan(x)) return NAN;
  const double size = fabs(x);
  const int stable = size < order ? int(size) : order;
  const __Bessel first = __bessel(size);
  double value = __bessel_up(stable, size, first.j0, first.j1), ratio = 0;
  for (int k = stable < order ? order + 20 + 4 * sqrt(size) : 0; k > stable; --k) {
    ratio = size / (2 * k - size * ratio);
    if (k <= order) value *= ratio;
  }
  return x < 0 && order % 2 ? -value : value;
}

inline double yn(int order, double x) {
  if (order < 0 || !(x >= 0)) return NAN;
  const __Bessel first = __bessel(x);
  return __bessel_up(order, x, first.y0, first.y1);
}

inline double __bessel_i(int order, double x) {
  const double size = fabs(x);
  double sum = 0, odd;
  if (size < 25) {
    double term = order ? size / 2 : 1;
    for (int k = 1; k < 50; ++k) sum += term, term *= size * size / (4 * k * (k + order));
  } else {
    __hankel(order, size, 1, sum, odd);
    sum = isinf(x) ? size : exp(size / 2) * (sum - odd) * rsqrt(2 * M_PI * size) * exp(size / 2);
  }
  return order ? copysign(sum, x) : sum;
}

#define OF_ORDER(name, general, order)                            \
  inline float name(float x) { return general(order, x); }        \
  inline float name##f(float x) { return general(order, x); }     \
  template <typename T> double name(T x) { return general(order, x); }
OF_ORDER(j0, jn, 0) OF_ORDER(j1, jn, 1) OF_ORDER(y0, yn, 0) OF_ORDER(y1, yn, 1)
OF_ORDER(cyl_bessel_i0, __bessel_i, 0) OF_ORDER(cyl_bessel_i1, __bessel_i, 1)
inline float jnf(int order, float x) { return jn(order, x); }
inline float ynf(int order, float x) { return yn(order, x); }
