#pragma once

#include <string_view>

#include "clarray/array.h"

namespace clarray::ops {

// Throws TypeError unless the rule allows the cast. A weak scalar takes any dtype of its own kind
// or a higher one.
void check_cast(std::string_view op, const Operand& from, Dtype to, Casting casting);
void check_cast(std::string_view op, Dtype from, Dtype to, Casting casting);

}  // namespace clarray::ops
