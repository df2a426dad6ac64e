// The subscripts of einsum.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "clarray/array.h"

namespace clarray::linalg {

// A label stands for a letter, or for one of the axes that the ellipses cover.
constexpr int kLabels = kMaxNdim + 52;

struct Subscripts {
  // Throws ValueError unless the text is well formed and fits the operands' shapes.
  Subscripts(std::string_view text, const std::vector<Array>& operands);

  std::vector<Dims> inputs;  // the label of each axis of each operand
  Dims output;
  std::array<int64_t, kLabels> lengths;  // once broadcast
};

}  // namespace clarray::linalg
