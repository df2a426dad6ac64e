#pragma once

#include <optional>
#include <string_view>

#include "clarray/array.h"

namespace clarray::ops {

// Throws TypeError unless the rule allows the cast. A weak scalar takes any dtype of its own kind
// or a higher one.
void check_cast(std::string_view op, const Operand& from, Dtype to, Casting casting);
void check_cast(std::string_view op, Dtype from, Dtype to, Casting casting);

// Throws TypeError if `dtype` is complex.
void check_real(std::string_view op, Dtype dtype);

// Throws TypeError unless a `where` argument is absent or holds bools.
void check_mask(std::string_view op, const std::optional<Array>& mask);

// Throws ValueError unless the argument called `name` is absent, a number or a 0-d array.
void check_number(std::string_view op, std::string_view name, const std::optional<Operand>& value);

// Throws TypeError if a running total or a fold in `total` would take only the terms' real parts.
void check_keeps_parts(std::string_view op, Dtype terms, Dtype total);

// `result`, or else `out` once the result has been copied into it under the rule.
Array deliver(std::string_view op, const Array& result, const std::optional<Array>& out,
              Casting casting = Casting::kSameKind);

}  // namespace clarray::ops
