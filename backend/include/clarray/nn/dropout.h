// Dropout, whose mask is made again from a seed instead of being stored.
#pragma once

#include <cstdint>

#include "clarray/array.h"

namespace clarray::nn {

// Multiplies each element by zero with probability `ratio`, and otherwise by 1 / (1 - ratio).
//
// The mask follows from `seed`, `draw` and each element's position in C order, on any device. Count
// up `draw` for a fresh mask. The gradient is the same call on the gradient of the result.
Array dropout(const Array& x, double ratio, uint64_t seed, uint64_t draw = 0);

}  // namespace clarray::nn
