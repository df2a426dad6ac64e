#include <complex>

#include "device_support.h"
#include "fft/plans.h"

namespace clarray::test {
namespace {

using Complex = std::complex<float>;
using Signal = std::vector<Complex>;

Signal signal_of(int length) {
  Signal signal;
  for (int n = 0; n < length; ++n) signal.emplace_back(n * n % 7 - 3, n % 5 - 2);
  return signal;
}

void expect_spectrum(const Array& actual, const Signal& signal) {
  const Signal spectrum = to_vector<Complex>(actual);
  const auto length = static_cast<double>(signal.size());
  for (size_t k = 0; k < spectrum.size(); ++k) {
    std::complex<double> sum;
    for (size_t n = 0; n < signal.size(); ++n) {
      const double turns = static_cast<double>(n * k) / length;
      sum += std::complex<double>(signal[n]) * std::polar(1.0, -2 * M_PI * turns);
    }
    EXPECT_LT(std::abs(std::complex<double>(spectrum[k]) - sum), 1e-6 * length) << "term " << k;
  }
}

TEST(ComplexArray, ComputesWithStdComplexAndViewsItsParts) {
  const Array z = from_vector(Signal{{1, 2}, {0, -3}}, {2});
  EXPECT_EQ(to_vector<Complex>(z * Complex(0, 1)), (Signal{{-2, 1}, {3, 0}}));
  EXPECT_EQ(to_vector<float>(imag(z)), (std::vector<float>{2, -3}));
  EXPECT_THROW(floor(z), TypeError);
}

TEST(Fft, MatchesTheDefinition) {
  const Signal signal = signal_of(12);
  const Array array = from_vector(signal, {12});
  expect_spectrum(fft::fft(array), signal);
  EXPECT_EQ(fft::rfft(real(array), {20}).shape(), Dims{11});
  EXPECT_THROW(fft::rfft(array), TypeError);
}

// Devices that VkFFT cannot serve depend on these: several passes, a large radix, a convolution.
TEST(Fft, NeedsNoVkFft) {
  for (const int length : {360, 254, 131}) {
    const Signal signal = signal_of(length);
    const Array array = from_vector(signal, {length});
    expect_spectrum(fft::transform_in_passes(array, fft::Direction::kForward), signal);
  }
}

TEST(Fft, TrustsOnlyAPlanThatGivesTheRightNumbers) {
  constexpr size_t kGroup = 64;
  fft::Problem problem{3, 8, 1, Dtype::kComplex64, fft::Direction::kForward, false};
  if (devices()[0].max_work_item_sizes[1] < kGroup) GTEST_SKIP() << "its groups are too small";
  const auto plan = fft::VkFftPlan::make(problem, 0, kGroup);
  if (!plan) GTEST_SKIP() << "this build has no VkFFT";
  EXPECT_TRUE(fft::passes_trial(plan, problem, 0));
  problem.direction = fft::Direction::kInverse;
  EXPECT_FALSE(fft::passes_trial(plan, problem, 0));
}

}  // namespace
}  // namespace clarray::test
