// Every distribution of RandomState::sample.
#include "ops/distributions.h"

namespace clarray {

// A row has a name, its method, its parameters, when those are refused, and a sample. The last two
// call the parameters `a`, `b` and `c`. The refusal is both C++ and OpenCL C, and must be false for
// NaN. The sample calls the functions in kernels/distributions.
#define ROW(name, method, parameters, refusal, sample)                               \
  {                                                                                  \
#name, Distribution::method, parameters, #refusal,                               \
        []([[maybe_unused]] double a, [[maybe_unused]] double b,                     \
           [[maybe_unused]] double c) { return static_cast<bool>(refusal); }, sample \
  }
#define OF(...) \
  std::vector<Distribution::Parameter> { __VA_ARGS__ }

const std::vector<Distribution>& distributions() {
  const auto whole = [](std::string_view name) { return Distribution::Parameter{name, {}, true}; };
  // clang-format off
  static const std::vector<Distribution> kAll = {
    ROW(exponential, kDirect, OF({"scale", 1}), a < 0, "a * LOCAL(exponential)(stream)"),
    ROW(gumbel, kDirect, OF({"loc", 0}, {"scale", 1}), b < 0, "a - b * log(LOCAL(exponential)(stream))"),
    ROW(laplace, kDirect, OF({"loc", 0}, {"scale", 1}), b < 0, "a + b * LOCAL(laplace)(stream)"),
    ROW(logistic, kDirect, OF({"loc", 0}, {"scale", 1}), b < 0, "a + b * LOCAL(logistic)(stream)"),
    ROW(lognormal, kDirect, OF({"mean", 0}, {"sigma", 1}), b < 0, "exp(a + b * LOCAL(normal)(stream))"),
    ROW(pareto, kDirect, OF({"a"}), a <= 0, "expm1(LOCAL(exponential)(stream) / a)"),
    ROW(power, kDirect, OF({"a"}), a <= 0, "exp(-LOCAL(exponential)(stream) / a)"),
    ROW(rayleigh, kDirect, OF({"scale", 1}), a < 0, "a * sqrt(2 * LOCAL(exponential)(stream))"),
    ROW(standard_cauchy, kDirect, OF(), false, "LOCAL(cauchy)(stream)"),
    ROW(standard_exponential, kDirect, OF(), false, "LOCAL(exponential)(stream)"),
    ROW(triangular, kDirect, OF({"left"}, {"mode"}, {"right"}), a > b || b > c || a >= c, "LOCAL(triangular)(stream, a, b, c)"),
    ROW(wald, kDirect, OF({"mean"}, {"scale"}), a <= 0 || b <= 0, "LOCAL(wald)(stream, a, b)"),
    ROW(weibull, kDirect, OF({"a"}), a < 0, "a == 0 ? 0 : pow(LOCAL(exponential)(stream), 1 / a)"),

    ROW(beta, kRejection, OF({"a"}, {"b"}), a <= 0 || b <= 0, "1 / (1 + LOCAL(gamma_ratio)(stream, b, a))"),
    ROW(chisquare, kRejection, OF({"df"}), a <= 0, "2 * LOCAL(gamma)(stream, a / 2)"),
    ROW(f, kRejection, OF({"dfnum"}, {"dfden"}), a <= 0 || b <= 0, "LOCAL(gamma_ratio)(stream, a / 2, b / 2) * (b / a)"),
    ROW(gamma, kRejection, OF({"shape"}, {"scale", 1}), a < 0 || b < 0, "b * LOCAL(gamma)(stream, a)"),
    ROW(noncentral_chisquare, kRejection, OF({"df"}, {"nonc"}), a <= 0 || b < 0 || b > 1e19f, "2 * LOCAL(gamma)(stream, a / 2 + LOCAL(poisson)(stream, b / 2))"),
    ROW(noncentral_f, kRejection, OF({"dfnum"}, {"dfden"}, {"nonc"}), a <= 0 || b <= 0 || c < 0 || c > 1e19f, "LOCAL(gamma_ratio)(stream, a / 2 + LOCAL(poisson)(stream, c / 2), b / 2) * (b / a)"),
    ROW(standard_gamma, kRejection, OF({"shape"}), a < 0, "LOCAL(gamma)(stream, a)"),
    ROW(standard_t, kRejection, OF({"df"}), a <= 0, "LOCAL(student)(stream, a)"),
    ROW(vonmises, kRejection, OF({"mu"}, {"kappa"}), b < 0, "LOCAL(von_mises)(stream, a, b)"),

    ROW(binomial, kDiscrete, OF(whole("n"), {"p"}), a < 0 || b < 0 || b > 1, "LOCAL(binomial)(stream, a, b)"),
    ROW(geometric, kDiscrete, OF({"p"}), a <= 0 || a > 1, "LOCAL(geometric)(stream, -log1p(-a))"),
    ROW(hypergeometric, kDiscrete, OF(whole("ngood"), whole("nbad"), whole("nsample")), a < 0 || b < 0 || c < 0 || a > 4e18f || b > 4e18f || c > a + b, "LOCAL(hypergeometric)(stream, a, b, c)"),
    ROW(logseries, kDiscrete, OF({"p"}), a < 0 || a >= 1, "LOCAL(logseries)(stream, a)"),
    ROW(negative_binomial, kDiscrete, OF({"n"}, {"p"}), a <= 0 || b < 0 || b > 1, "LOCAL(poisson)(stream, LOCAL(gamma)(stream, a) * ((1 - b) / b))"),
    ROW(poisson, kDiscrete, OF({"lam", 1}), a < 0 || a > 9.22e18f, "LOCAL(poisson)(stream, a)"),
    ROW(zipf, kDiscrete, OF({"a"}), a <= 1, "LOCAL(zipf)(stream, a)"),
  };
  // clang-format on
  return kAll;
}

const Distribution& ops::log_gamma_distribution() {
  static const Distribution kRow =
      ROW(dirichlet, kRejection, OF({"alpha"}), a <= 0, "LOCAL(log_gamma)(stream, a)");
  return kRow;
}

}  // namespace clarray
