#include "nn/convolution/winograd_matrices.h"

#include <cmath>

namespace clarray::nn {
namespace {

// The last point is infinity. A half and minus two round less than the usual two and minus two.
constexpr double kPoints[] = {0, 1, -1, 0.5, -2, 2, -0.5};

}  // namespace

WinogradMatrices::WinogradMatrices(int outputs, int taps) {
  const int size = outputs + taps - 1, infinity = size - 1;
  for (int row = 0; row < size; ++row) {
    // The polynomial that is zero at every other finite point, and its value at this one.
    std::vector<double> polynomial(size);
    polynomial[0] = 1;
    double value = 1;
    for (int other = 0; other < infinity; ++other) {
      if (other == row) continue;
      for (int n = infinity; n >= 0; --n) {
        polynomial[n] = (n > 0 ? polynomial[n - 1] : 0) - kPoints[other] * polynomial[n];
      }
      if (row != infinity) value *= kPoints[row] - kPoints[other];
    }
    const auto powers = [&](int count, double divisor) {
      std::vector<double> entries(count);
      if (row == infinity) entries.back() = 1;
      for (int n = 0; n < count && row != infinity; ++n)
        entries[n] = std::pow(kPoints[row], n) / divisor;
      return entries;
    };
    input.push_back(polynomial);
    filter.push_back(powers(taps, value));
    output.push_back(powers(outputs, 1));
  }
}

Matrix transposed(const Matrix& matrix) {
  Matrix result(matrix.front().size());
  for (const std::vector<double>& row : matrix) {
    for (size_t n = 0; n < row.size(); ++n) result[n].push_back(row[n]);
  }
  return result;
}

}  // namespace clarray::nn
