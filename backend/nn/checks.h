// Checks on arguments, which the functions of clarray::nn share. `op` and `name` go in messages.
#pragma once

#include <string_view>

#include "engine/command.h"

namespace clarray::nn {

// Throws TypeError unless it is of a float dtype that its device can compute in.
void require_float(std::string_view op, std::string_view name, const Array& array);

// Throws TypeError for another dtype, and ValueError for another shape.
void require(std::string_view op, std::string_view name, const Array& array, const Dims& shape,
             Dtype dtype);

using engine::contiguous;

}  // namespace clarray::nn
