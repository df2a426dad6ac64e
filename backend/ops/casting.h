#pragma once

#include <optional>
#include <string_view>

#include "clarray/array.h"

namespace clarray::ops {

// Throws TypeError unless the rule allows the cast. A weak scalar takes any dtype of its own kind
// or a higher one.
void check_cast(std::string_view op, const Operand& from, Dtype to, Casting casting);
void check_cast(std::string_view op, Dtype from, Dtype to, Casting casting);

// `result`, or else `out` once the result has been copied into it under the rule `same_kind`.
Array deliver(std::string_view op, const Array& result, const std::optional<Array>& out);

}  // namespace clarray::ops
