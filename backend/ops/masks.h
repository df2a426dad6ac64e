// What a bool array selects, in C order.
#pragma once

#include <string_view>

#include "clarray/indexing.h"

namespace clarray::ops {

// The flat positions of the mask's true elements or, given `values` of the same shape, those
// values. It takes one host read, unless the mask has its count.
Array pack(std::string_view op, const IndexArray& mask,
           const std::optional<Array>& values = std::nullopt);

// Writes `value` where `mask` is true. Both broadcast, and an array has the destination's dtype.
void fill_where(std::string_view op, const Array& destination, const Array& mask,
                const Operand& value);

}  // namespace clarray::ops
