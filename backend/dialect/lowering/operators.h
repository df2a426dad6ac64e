// C++'s operators, on operands that have been translated.
#pragma once

#include <string>
#include <string_view>

#include "dialect/lowering/emitter.h"

namespace clarray::dialect {

// Every prefix operator, `++` and `--` included.
Value prefix(Emitter& out, std::string_view op, Value operand);
Value postfix(Emitter& out, std::string_view op, Value place);

// Every binary operator but the assignments.
Value binary(Emitter& out, std::string_view op, Value left, Value right);

// `op` is `=`, `+=` or one of their kin.
Value assign(Emitter& out, std::string_view op, Value place, Value value);

Value conditional(Emitter& out, const Value& condition, Value if_true, Value if_false);

// The code without its outer parentheses, where it has them from a binary operator.
std::string bare(const Value& value);

}  // namespace clarray::dialect
