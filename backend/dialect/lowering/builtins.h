// The functions, constants and type names that CUDA and CuPy give every kernel.
#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "dialect/lowering/emitter.h"

namespace clarray::dialect {

const std::map<std::string_view, Dtype>& builtin_types();
std::optional<Constant> builtin_constant(std::string_view name);

// The number of arguments, if there is such a function.
std::optional<size_t> builtin_arity(std::string_view name);
// `name` must be such a function.
Value call_builtin(Emitter& out, std::string_view name, std::vector<Value> arguments);

// Fails unless a call has `expected` arguments.
void check_argument_count(const Emitter& out, std::string_view name, size_t expected, size_t given);

// The atomic functions, which `call_builtin` also reaches.
std::optional<size_t> atomic_arity(std::string_view name);
Value call_atomic(Emitter& out, std::string_view name, std::vector<Value> arguments);

// A call of printf. A string is the source between its quotes.
struct Printed {
  std::string text;
  std::optional<Value> value;
};
Value call_printf(Emitter& out, std::string_view format, std::vector<Printed> arguments);

}  // namespace clarray::dialect
