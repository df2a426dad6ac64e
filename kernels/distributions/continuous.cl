// Continuous distributions, in their standard forms. Follows stream.cl.

CLARRAY_FLATTEN
T LOCAL(cauchy)(STREAM) {
  const T turn = LOCAL(signed_uniform)(stream) / 2;
  return cospi(turn) / sinpi(turn);
}

CLARRAY_FLATTEN
T LOCAL(laplace)(STREAM) {
  const T u = LOCAL(signed_uniform)(stream);
  return copysign(log(fabs(u)), u);
}

CLARRAY_FLATTEN
T LOCAL(logistic)(STREAM) {
  const T u = LOCAL(signed_uniform)(stream);
  return copysign(log(2 / fabs(u) - 1), u);
}

CLARRAY_FLATTEN
T LOCAL(triangular)(STREAM, T left, T mode, T right) {
  const T u = LOCAL(uniform)(stream), width = right - left, share = (mode - left) / width;
  return u < share ? left + width * sqrt(u * share) : right - width * sqrt((1 - u) * (1 - share));
}

// Michael, Schucany and Haas (1976), with the smaller root as a quotient, which does not cancel.
CLARRAY_FLATTEN
T LOCAL(wald)(STREAM, T mean, T scale) {
  const T x = LOCAL(normal)(stream), y = mean / scale * x * x / 2;
  const T ratio = 1 + y + sqrt(y) * sqrt(y + 2);
  return LOCAL(uniform)(stream) * (1 + ratio) > 1 ? mean / ratio : mean * ratio;
}

// Best and Fisher (1979), in the tangent of half the angle, which serves for any concentration.
T LOCAL(von_mises)(STREAM, T mean, T kappa) {
  const T least = 0.5f + 0.25f / (hypot(kappa, (T)0.5f) + kappa);
  const T width = sqrt(least / 2 / (least / 2 + kappa));
  T t = 0;
  for (int tries = 0; tries < MOST_TRIES && width > 0; ++tries) {
    t = width * LOCAL(cauchy)(stream);
    const T c = least + kappa * (2 / (1 + 1 / (t * t)));
    if (LOCAL(exponential)(stream) >= c - 1 - log(c)) break;
  }
  const T turn = CLARRAY_REAL(6.2831853071795864769), angle = mean + 2 * atan(t);
  return clamp(angle - turn * rint(angle / turn), -turn / 2, turn / 2);
}

// A gamma variate is this times exp(-`*decay` / shape), which for a tiny shape would underflow.
// Marsaglia and Tsang (2000).
T LOCAL(gamma_parts)(STREAM, T shape, T* decay) {
  *decay = shape < 1 ? LOCAL(exponential)(stream) : 0;
  const T d = (shape < 1 ? shape + 1 : shape) - (T)1 / 3, c = rsqrt(d) / 3;
  for (int tries = 0; tries < MOST_TRIES; ++tries) {
    const T x = LOCAL(normal)(stream), u = LOCAL(uniform)(stream), t = c * x;
    if (t > -1 && (u < 1 - CLARRAY_REAL(0.0331) * (x * x) * (x * x) ||
                   log(u) < d * (3 * LOCAL(log1p_rest)(t) + t * t * (1.5f - t)))) {
      return d * ((1 + t) * (1 + t) * (1 + t));
    }
  }
  return d;
}

T LOCAL(gamma)(STREAM, T shape) {
  T decay;
  const T x = LOCAL(gamma_parts)(stream, shape, &decay);
  return shape < 1 ? x * exp(-decay / fabs(shape)) : x;
}

T LOCAL(student)(STREAM, T freedom) {
  T decay;
  const T x = LOCAL(normal)(stream), y = LOCAL(gamma_parts)(stream, freedom / 2, &decay);
  return isinf(freedom) ? x : x * sqrt(freedom / 2 / y) * exp(decay / freedom);
}

T LOCAL(log_gamma)(STREAM, T shape) {
  T decay;
  const T x = LOCAL(gamma_parts)(stream, shape, &decay);
  return log(x) - fmin(decay / shape, nextafter((T)INFINITY, (T)0));
}

T LOCAL(gamma_ratio)(STREAM, T above, T below) {
  T decay_above, decay_below;
  const T x = LOCAL(gamma_parts)(stream, above, &decay_above);
  const T y = LOCAL(gamma_parts)(stream, below, &decay_below);
  const T least = fmin(above, below);
  return x / y * exp((decay_below * (least / below) - decay_above * (least / above)) / least);
}

