#pragma once

#include <vector>

namespace clarray::nn {

using Matrix = std::vector<std::vector<double>>;

// Cook and Toom's transforms, for `outputs` outputs of a filter with `taps` taps. They have a row
// for each of outputs + taps - 1 points, which are at most eight. For filter g and inputs d, the
// outputs are transposed(output) @ ((filter @ g) * (input @ d)).
struct WinogradMatrices {
  WinogradMatrices(int outputs, int taps);

  Matrix input, filter, output;
};

Matrix transposed(const Matrix& matrix);

}  // namespace clarray::nn
