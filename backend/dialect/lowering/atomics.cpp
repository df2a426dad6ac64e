// atomicAdd and its kin, on global and shared memory.
#include <algorithm>

#include "dialect/lowering/builtins.h"
#include "dialect/lowering/conversions.h"
#include "dialect/lowering/memory.h"
#include "dialect/lowering/storage.h"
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

// The forms for a narrower or wider scope, such as atomicAdd_block, are the same here.
const Atomic* find_atomic(std::string_view name) {
  const size_t scope = std::min(name.find('_'), name.size());
  if (is_among(name.substr(scope), "_block _system")) name = name.substr(0, scope);
  const auto* found = std::find_if(std::begin(kAtomics), std::end(kAtomics),
                                   [&](const Atomic& atomic) { return atomic.name == name; });
  return found == std::end(kAtomics) ? nullptr : found;
}

// The function that applies `atomic` through a pointer to `dtype` in `space`.
std::string atomic_function(Emitter& out, const Atomic& atomic, Dtype dtype, Space space) {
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
  const std::string word = is_wide ? "ulong" : "uint";
  const std::string suffix =
      fmt::format("{}_{}", name_of(dtype), space == Space::kShared ? "shared" : "global");
  out.require(dtype == Dtype::kFloat16 ? "atomic_add_half" : "atomic_add", suffix,
              value_type(dtype),
              {{"CLARRAY_SPACE", std::string(qualifier_of(space))},
               {"CLARRAY_WORD", word},
               {"CLARRAY_AS_WORD", "as_" + word},
               {"CLARRAY_AS_REAL", fmt::format("as_{}", value_type(dtype))},
               {"CLARRAY_XCHG", prefix + "xchg"},
               {"CLARRAY_CMPXCHG", prefix + "cmpxchg"}});
  return "user_atomic_add_" + suffix;
}

}  // namespace

std::optional<size_t> atomic_arity(std::string_view name) {
  const Atomic* atomic = find_atomic(name);
  return atomic ? std::optional(1 + atomic->operands) : std::nullopt;
}

Value call_atomic(Emitter& out, std::string_view name, std::vector<Value> arguments) {
  const Type type = arguments[0].decayed();
  if (!type.is_far_pointer() || type.inner->is_const || !type.inner->is_scalar()) {
    out.fail("{} takes the address of an element of {}, such as &y[k]", name,
             out.is_grid() ? "global or shared memory" : "a raw output");
  }
  const Type target = scalar_type(type.inner->dtype);
  const Dtype dtype = out.on_device(target.dtype);
  check_storable(out, target, type.space);

  Sequence sequence(out);
  const std::string pointer = sequence.save(std::move(arguments[0])).code;
  std::vector<std::string> operands = {fmt::format("({0}{1}*)({2}.data + (long){2}.index * {3})",
                                                   qualifier_of(type.space), storage_type(dtype),
                                                   pointer, size_of(target))};
  for (size_t k = 1; k < arguments.size(); ++k) {
    operands.push_back(sequence.save(convert(out, std::move(arguments[k]), dtype)).code);
  }
  const Atomic& atomic = *find_atomic(name);
  const bool is_float_sum =
      is_float(dtype) && dtype != Dtype::kFloat16 && atomic.operation == "add";
  if (is_float_sum) operands.push_back(out.watched_macro(type.space));
  // A swap of a float, or of bits that may be one's, watches for good.
  out.watchers_of(type.space) += is_float_sum || is_among(atomic.operation, "xchg cmpxchg");
  ++out.side_effects;
  const Value old = sequence.save(
      {target,
       fmt::format("({}({}, {}) ? {}({}) : 0)", out.pointer_support("user_reaches", type.space),
                   pointer, out.witness(), atomic_function(out, atomic, dtype, type.space),
                   comma_separated(operands))});
  out.note_unknown_write(old.code);
  Value result = sequence.finish(old);
  if (is_float_sum) result.watched_space = type.space;
  return result;
}

}  // namespace clarray::dialect
