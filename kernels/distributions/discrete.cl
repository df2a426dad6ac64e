// Discrete distributions. Follows continuous.cl. A count is found as a whole number near the mean
// plus a small offset, and no large terms cancel, so float32 serves for any size.

#define SMALL_MEAN 10
#define FEW_DRAWS 32
#define LONGEST_SEARCH 60  // a count beyond this has a chance of 1e-27

long LOCAL(saturated)(T whole) { return whole < 0x1p63f ? (long)whole : LONG_MAX; }

// The trials up to the first success, if one fails with a probability of exp(-rate).
long LOCAL(geometric)(STREAM, T rate) {
  return max(LOCAL(saturated)(ceil(LOCAL(exponential)(stream) / rate)), 1L);
}

// Kemp (1981): a mixture of geometric distributions.
long LOCAL(logseries)(STREAM, T p) {
  const T x = log1p(-p) * LOCAL(uniform)(stream);
  return LOCAL(geometric)(stream, x > -1 ? -log(fabs(expm1(x))) : -log1p(-exp(x)));
}

// Devroye (1986), for the part below 2^63. An exponential variate modulo a length is one cut there.
long LOCAL(zipf)(STREAM, T a) {
  const T rate = fmin(a - 1, (T)1024), halving = rate * CLARRAY_REAL(0.69314718055994530942);
  T x = 1;
  for (int tries = 0; tries < MOST_TRIES; ++tries) {
    x = floor(exp(fmod(LOCAL(exponential)(stream), 63 * halving) / rate));
    if (LOCAL(uniform)(stream) * x * expm1(-rate * log1p(1 / x)) >= expm1(-halving)) break;
  }
  return LOCAL(saturated)(x);
}

// Inversion, for a small mean. The probability of k + 1 is (a - b k) / (k + 1) times that of k, and
// for draws from an urn, where `c` is not zero, also (most - k) / (c + k) times. If rounding leaves
// some of the uniform number over, it starts again.
long LOCAL(search)(STREAM, T of_zero, T a, T b, T c, int most) {
  for (int tries = 0; tries < MOST_TRIES; ++tries) {
    T left = LOCAL(uniform)(stream), term = of_zero;
    for (int k = 0; k <= most; ++k) {
      if (left <= term) return k;
      left -= term;
      term *= c == 0 ? (a - b * k) / (k + 1) : (a - b * k) * (most - k) / ((k + 1) * (c + k));
    }
  }
  return 0;
}

// The logarithm of Poisson's probability of a count that is `excess` above its mean, after Loader
// (2000): a deviance, and Stirling's series.
T LOCAL(log_poisson)(T count, T mean, T excess) {
  if (count < 16) {
    T factorial = 1;
    for (int n = 2; n <= count; ++n) factorial *= n;
    return (count == 0 ? 0 : count * log(mean) - log(factorial)) - mean;
  }
  const T t = excess / mean, z = 1 / count;
  const T deviance =
      fabs(t) < 0.25f ? count * LOCAL(log1p_rest)(t) + excess * t : count * log(count / mean) - excess;
  const T stirling = z * ((T)1 / 12 - z * z * ((T)1 / 360 - z * z * ((T)1 / 1260 - z * z / 1680)));
  return -deviance - log(count) / 2 - CLARRAY_REAL(0.91893853320467274178) - stirling;
}

// Poisson's, the binomial and the hypergeometric distribution are those of the first of one, two or
// four Poisson counts, its *cells*, given their sums. Each cell is `start + k` or, in the middle two,
// `start - k`. The first has the least mean.
typedef struct {
  long start[4];
  T mean[4];
} LOCAL(cells);

T LOCAL(log_weight)(const LOCAL(cells)* cells, int count, long k, T excess) {
  T sum = 0;
  for (int n = 0; n < count; ++n) {
    const int sign = n == 1 || n == 2 ? -1 : 1;
    const long value = cells->start[n] + sign * k;
    sum += value < 0 ? -INFINITY : LOCAL(log_poisson)((T)value, cells->mean[n], sign * excess);
  }
  return sum;
}

// The weight at the mode, which is the floor of the mean plus `to_mode`.
T LOCAL(log_peak)(const LOCAL(cells)* cells, int count, T to_mode) {
  const T fraction = cells->mean[0] - floor(cells->mean[0]), mode = floor(fraction + to_mode);
  return LOCAL(log_weight)(cells, count, (long)cells->mean[0] + (long)mode, mode - fraction);
}

// Hoermann's transformed rejection (1993), with his constants. Most tries take no logarithm.
typedef struct {
  T a, b, shift, squeeze, height;
} LOCAL(hat);

long LOCAL(under_hat)(STREAM, const LOCAL(cells)* cells, int count, LOCAL(hat) hat, T peak) {
  const long whole = (long)cells->mean[0];
  const T fraction = cells->mean[0] - floor(cells->mean[0]);
  for (int tries = 0; tries < MOST_TRIES; ++tries) {
    const T u = LOCAL(signed_uniform)(stream) / 2, v = LOCAL(uniform)(stream), edge = 0.5f - fabs(u);
    const T steepness = hat.a / edge;
    const T offset = floor((2 * steepness + hat.b) * u + fraction + hat.shift);
    if (fabs(offset) > 16 * hat.b) continue;
    const long k = whole + (long)offset;
    if (edge >= 0.07f && v <= hat.squeeze) return k;
    if (log(v * hat.height / (steepness / edge + hat.b)) + peak <=
        LOCAL(log_weight)(cells, count, k, offset - fraction)) {
      return k;
    }
  }
  return whole;
}

long LOCAL(poisson)(STREAM, T mean) {
  if (mean < SMALL_MEAN) return LOCAL(search)(stream, exp(-mean), mean, 0, 0, LONGEST_SEARCH);
  if (!(mean < 0x1.fffep62f)) return LONG_MAX;
  const LOCAL(cells) cells = {{0}, {mean}};
  const T b = 0.931f + 2.53f * sqrt(mean);
  const LOCAL(hat) hat = {0.02483f * b - 0.059f, b, 0.43f, 0.9277f - 3.6224f / (b - 2),
                          1.1239f + 1.1328f / (b - 3.4f)};
  return LOCAL(under_hat)(stream, &cells, 1, hat, 0);
}

// It counts the less likely outcome.
long LOCAL(binomial)(STREAM, long n, T chance) {
  const T p = fmin(chance, 1 - chance), odds = p / (1 - p), mean = n * p;
  long k;
  if (mean < SMALL_MEAN) {
    k = LOCAL(search)(stream, exp(n * log1p(-p)), n * odds, odds, 0, min(n, (long)LONGEST_SEARCH));
  } else {
    const LOCAL(cells) cells = {{0, n}, {mean, n - mean}};
    const T deviation = sqrt(mean * (1 - p)), b = 1.15f + 2.53f * deviation;
    const LOCAL(hat) hat = {0.0248f * b + 0.01f * p - 0.0873f, b, 0.5f, 0.92f - 4.2f / b,
                            (2.83f + 5.1f / b) * deviation};
    k = LOCAL(under_hat)(stream, &cells, 2, hat, LOCAL(log_peak)(&cells, 2, p));
  }
  return chance > 0.5f ? n - k : k;
}

// Stadlober's ratio of uniforms (1989), for four cells of any means.
long LOCAL(ratio_of_uniforms)(STREAM, const LOCAL(cells)* cells, T variance, T to_mode) {
  const long whole = (long)cells->mean[0];
  const T fraction = cells->mean[0] - floor(cells->mean[0]);
  const T peak = LOCAL(log_peak)(cells, 4, to_mode);
  const T reach = 0.857764f * sqrt(variance + 0.5f) + 0.449459f;
  for (int tries = 0; tries < MOST_TRIES; ++tries) {
    const T u = LOCAL(uniform)(stream);
    const T offset = floor(fraction + 0.5f + reach * LOCAL(signed_uniform)(stream) / u);
    if (fabs(offset) > 32 * reach) continue;
    const long k = whole + (long)offset;
    if (2 * log(u) + peak <= LOCAL(log_weight)(cells, 4, k, offset - fraction)) return k;
  }
  return whole;
}

// It counts the rarer kind in the smaller of the sample and the rest.
long LOCAL(hypergeometric)(STREAM, long good, long bad, long sample) {
  const long total = good + bad, rare = min(good, bad), few = min(sample, total - sample);
  long k = 0;
  const long shorter = min(rare, few), longer = max(rare, few);  // which can trade roles
  if (shorter > 0 && shorter <= FEW_DRAWS) {
    const T unit = 1 / (T)total, others = total - longer;
    T ways = 1, all_ways = 1;
    for (int n = 0; n < (int)shorter; ++n) ways *= (others - n) * unit, all_ways *= 1 - n * unit;
    k = LOCAL(search)(stream, ways / all_ways, longer, 1, total - longer - shorter + 1, shorter);
  } else if (shorter > 0) {
    const T share = (T)few / total, mean = rare * share, common = total - rare;
    const LOCAL(cells) cells = {{0, rare, few, total - rare - few},
                                {mean, rare - mean, few - mean, common * (1 - share)}};
    k = LOCAL(ratio_of_uniforms)(stream, &cells, mean * (1 - share) * (common / (total - 1)),
                                 (few + rare + 1 - 2 * mean) / ((T)total + 2));
  }
  if (good > bad) k = few - k;
  return few < sample ? good - k : k;
}

