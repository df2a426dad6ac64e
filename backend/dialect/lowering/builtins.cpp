// Calls of the functions in builtin_table.cpp.
#include "dialect/lowering/builtins.h"

#include <algorithm>

#include "dialect/lowering/builtin_table.h"
#include "dialect/lowering/conversions.h"
#include "dialect/lowering/memory.h"
#include "dialect/special_functions.h"

namespace clarray::dialect {
namespace {

bool is_generic(char letter) { return letter == 'T' || letter == 'H' || letter == 'N'; }

// The type that T, H or N stands for in this call. A signature without one has that of its
// doubles, or else float.
Dtype generic_dtype(std::string_view signature, const std::vector<Value>& arguments) {
  const char letter = signature[0];
  if (!is_generic(letter)) {
    return signature.find('d') == signature.npos ? Dtype::kFloat32 : Dtype::kFloat64;
  }
  if (const size_t k = signature.find('P'); k != signature.npos) {
    const Type pointer = arguments[k].decayed();
    if (pointer.is_pointer() && pointer.inner->dtype == Dtype::kFloat32) return Dtype::kFloat32;
  }
  Dtype common = arguments[0].type.dtype;
  bool are_all_half = true;
  for (size_t k = 0; k < arguments.size() && signature[k] == letter; ++k) {
    common = common_dtype(common, arguments[k].type.dtype);
    are_all_half &= arguments[k].type.dtype == Dtype::kFloat16;
  }
  if (are_all_half && letter != 'T' && arguments.size() > 1) return Dtype::kFloat16;
  return is_float(common) || letter == 'N' ? common : Dtype::kFloat64;
}

Type type_of_letter(char letter, Dtype generic) {
  if (letter == 'v') return {};
  if (letter == 'P') return pointer_to(scalar_type(generic), Space::kPrivate);
  if (letter == 'p') return pointer_to(scalar_type(Dtype::kInt32), Space::kPrivate);
  return scalar_type(is_generic(letter) ? generic : dtype_of_code(letter));
}

// Adds a file of special functions and those that it calls, and returns its function's name.
std::string special_function(Emitter& out, std::string_view file, Dtype dtype) {
  const bool is_double = out.on_device(dtype) == Dtype::kFloat64;
  std::string name;
  for (const std::string_view each : special_function_files(file)) {
    name = out.support(each, fmt::format("user_{}", each), dtype,
                       {{"CLARRAY_REAL(number)", is_double ? "number" : "number##f"}});
  }
  return name;
}

// For kernels/dialect/library/complex.cuh, this and a name are a function of kernels/complex.cl.
constexpr std::string_view kComplexPrefix = "__clarray_complex_";
constexpr std::string_view kComplexComparisons = "equal less less_equal";

std::optional<size_t> complex_arity(std::string_view name) {
  if (!starts_with(name, kComplexPrefix)) return std::nullopt;
  name.remove_prefix(kComplexPrefix.size());
  if (is_among(
          name,
          "sqrt exp expm1 log log1p sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh"))
    return 1;
  if (is_among(name, "multiply divide power minimum maximum") ||
      is_among(name, kComplexComparisons))
    return 2;
  return std::nullopt;
}

Value call_complex(Emitter& out, std::string_view name, std::vector<Value> arguments) {
  name.remove_prefix(kComplexPrefix.size());
  const Type type = unqualified(arguments[0].type);
  const std::optional<Dtype> part = dtype_in(type);
  if (!type.is_struct() || type.definition->fields.size() != 2 || !part ||
      promoted(*part) != *part || !is_float(*part)) {
    out.fail("'{}' needs complex<float> or complex<double>, not '{}'", name, describe(type));
  }
  const Dtype dtype = complex_holding(out.on_device(*part));
  Sequence sequence(out);
  std::vector<std::string> vectors;
  for (Value& argument : arguments) {
    vectors.push_back(fmt::format("({0})({1}.m0, {1}.m1)", out.spell(dtype),
                                  sequence.save(convert(out, std::move(argument), type)).code));
  }
  const std::string call =
      fmt::format("clarray_{}_{}({})", name_of(dtype), name, comma_separated(vectors));
  if (is_among(name, kComplexComparisons)) return sequence.finish(scalar_value(Dtype::kBool, call));
  const std::string vector = out.temporary(scalar_type(dtype), "0").code;
  return sequence.finish(
      {type, fmt::format("({0} = {1}, ({2}){{{0}.x, {0}.y}})", vector, call, out.spell(type))});
}

void refuse_unfaithful(const Emitter& out, std::string_view name,
                       const std::vector<Value>& arguments) {
  if (name == "nextafter" && arguments[0].type.dtype == Dtype::kFloat16) {
    out.fail("nextafter of a float16 is not supported");
  }
  if (is_among(name, "__double_as_longlong __longlong_as_double") &&
      out.on_device(Dtype::kFloat64) != Dtype::kFloat64) {
    out.fail("'{}' needs a device with float64", name);
  }
}

}  // namespace

std::optional<size_t> builtin_arity(std::string_view name) {
  if (const Builtin* builtin = find_builtin(name)) return builtin->signature.find('>');
  if (name == "__syncthreads") return 0;
  return complex_arity(name) ? complex_arity(name) : atomic_arity(name);
}

void check_argument_count(const Emitter& out, std::string_view name, size_t expected,
                          size_t given) {
  if (given != expected) out.fail("'{}' takes {} argument(s), not {}", name, expected, given);
}

Value call_builtin(Emitter& out, std::string_view name, std::vector<Value> arguments) {
  check_argument_count(out, name, *builtin_arity(name), arguments.size());
  if (atomic_arity(name)) return call_atomic(out, name, std::move(arguments));
  if (complex_arity(name)) return call_complex(out, name, std::move(arguments));
  if (name == "__syncthreads") {
    out.barrier();
    return nothing();
  }
  const Builtin& builtin = *find_builtin(name);
  const std::string& signature = builtin.signature;
  out.grid.rounds_each_step |=
      is_among(name, "__fadd_rn __fsub_rn __fmul_rn __dadd_rn __dsub_rn __dmul_rn");
  refuse_unfaithful(out, name, arguments);

  const Dtype generic = generic_dtype(signature, arguments);
  Sequence sequence(out);
  std::string codes[4];
  std::vector<std::pair<Value, Value>> outputs;  // OpenCL writes a temporary, which is copied
  for (size_t k = 0; k < arguments.size(); ++k) {
    const Type type = with_space_of(type_of_letter(signature[k], generic), arguments[k]);
    const Value argument = convert(out, std::move(arguments[k]), type);
    codes[k] = argument.code;
    if (!type.is_pointer()) continue;
    outputs.emplace_back(dereference(out, sequence.save(argument)), out.temporary(*type.inner));
    codes[k] = address_of(out, outputs.back().second).code;
  }
  const std::string function =
      builtin.file.empty() ? "" : special_function(out, builtin.file, generic);
  const std::string& pattern = is_float(generic) ? builtin.pattern : builtin.integer_pattern;
  Value result{type_of_letter(signature.back(), generic),
               fmt::format(fmt::runtime(pattern), codes[0], codes[1], codes[2], codes[3],
                           fmt::arg("T", out.spell(generic)), fmt::arg("f", function))};
  if (outputs.empty()) return result;
  if (result.type.is_scalar()) {
    result = sequence.save(std::move(result));
  } else {
    sequence.run(std::exchange(result, nothing()));
  }
  for (const auto& [place, value] : outputs) sequence.run(write(out, place, value));
  return sequence.finish(std::move(result));
}

}  // namespace clarray::dialect
