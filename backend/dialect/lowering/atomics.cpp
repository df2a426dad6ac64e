// atomicAdd and its kin, on the elements of raw arrays.
#include <algorithm>

#include "dialect/lowering/builtins.h"
#include "dialect/lowering/conversions.h"
#include "dialect/lowering/memory.h"
#include "dialect/spelling.h"

namespace clarray::dialect {
namespace {

struct Atomic {
  std::string_view name;
  std::string_view operation;  // OpenCL's name for it
  bool is_extended;            // on 64 bits it needs cl_khr_int64_extended_atomics
  size_t operands = 1;
};

constexpr Atomic kAtomics[] = {
    {"atomicAdd", "add", false},        {"atomicSub", "sub", false}, {"atomicExch", "xchg", false},
    {"atomicCAS", "cmpxchg", false, 2}, {"atomicMin", "min", true},  {"atomicMax", "max", true},
    {"atomicAnd", "and", true},         {"atomicOr", "or", true},    {"atomicXor", "xor", true},
};

const Atomic* find_atomic(std::string_view name) {
  const auto* found = std::find_if(std::begin(kAtomics), std::end(kAtomics),
                                   [&](const Atomic& atomic) { return atomic.name == name; });
  return found == std::end(kAtomics) ? nullptr : found;
}

// The function that applies `atomic` through a global pointer to `dtype`.
std::string atomic_function(Emitter& out, const Atomic& atomic, Dtype dtype) {
  const bool is_wide = itemsize(dtype) == 8;
  if (is_wide) out.require(atomic.is_extended ? "atomics64_extended" : "atomics64");
  const std::string prefix = is_wide ? "atom_" : "atomic_";
  if ((is_integer(dtype) && itemsize(dtype) >= 4) ||
      (dtype == Dtype::kFloat32 && atomic.operation == "xchg")) {
    return prefix + std::string(atomic.operation);
  }
  if (!is_float(dtype) || atomic.operation != "add") {
    out.fail("{} on '{}' is not supported", atomic.name, describe(scalar_type(dtype)));
  }
  if (dtype == Dtype::kFloat16) return out.support("atomic_add_half", "user_atomic_add", dtype);
  const std::string word = is_wide ? "ulong" : "uint";
  return out.support("atomic_add", "user_atomic_add", dtype,
                     {{"CLARRAY_WORD", word},
                      {"CLARRAY_AS_WORD", "as_" + word},
                      {"CLARRAY_AS_REAL", fmt::format("as_{}", value_type(dtype))},
                      {"CLARRAY_CMPXCHG", prefix + "cmpxchg"}});
}

}  // namespace

bool is_atomic_function(std::string_view name) { return find_atomic(name) != nullptr; }

Value call_atomic(Emitter& out, std::string_view name, std::vector<Value> arguments) {
  const Atomic& atomic = *find_atomic(name);
  check_argument_count(out, name, 1 + atomic.operands, arguments.size());
  const Type target = arguments[0].type;
  if (!target.is_raw_pointer() || target.is_const) {
    out.fail("{} takes the address of an element of a raw output, such as &y[k]", name);
  }
  const Dtype dtype = out.on_device(target.dtype);

  Sequence sequence(out);
  const std::string pointer = sequence.save(std::move(arguments[0])).code;
  std::vector<std::string> operands = {
      fmt::format("(__global {0}*){1}.data + {1}.index", storage_type(dtype), pointer)};
  for (size_t k = 1; k < arguments.size(); ++k) {
    operands.push_back(sequence.save(convert(out, std::move(arguments[k]), dtype)).code);
  }
  ++out.side_effects;
  return sequence.finish(scalar_value(
      target.dtype, fmt::format("(user_reaches({}, {}) ? {}({}) : 0)", pointer, out.faulting_site(),
                                atomic_function(out, atomic, dtype), comma_separated(operands))));
}

}  // namespace clarray::dialect
