// Calls of the functions in builtin_table.cpp.
#include "dialect/lowering/builtins.h"

#include <algorithm>

#include "dialect/lowering/builtin_table.h"
#include "dialect/lowering/conversions.h"
#include "dialect/lowering/memory.h"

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
  if (letter == 'P') return {Type::kPointer, generic};
  if (letter == 'p') return {Type::kPointer, Dtype::kInt32};
  return scalar_type(is_generic(letter) ? generic : dtype_of_code(letter));
}

// Adds a file of special functions and those that it calls, and returns its function's name.
std::string special_function(Emitter& out, std::string_view file, Dtype dtype) {
  if (file == "erfinv" || file == "normcdfinv") special_function(out, "erfcinv", dtype);
  if (file == "erfcinv" || file == "normcdf") special_function(out, "erfcx", dtype);
  const bool is_double = out.on_device(dtype) == Dtype::kFloat64;
  return out.support(file, fmt::format("user_{}", file), dtype,
                     {{"CLARRAY_REAL(number)", is_double ? "number" : "number##f"}});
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

bool is_builtin_function(std::string_view name) {
  return name == "__ldg" || is_atomic_function(name) || find_builtin(name) != nullptr;
}

void check_argument_count(const Emitter& out, std::string_view name, size_t expected,
                          size_t given) {
  if (given != expected) out.fail("'{}' takes {} argument(s), not {}", name, expected, given);
}

Value call_builtin(Emitter& out, std::string_view name, std::vector<Value> arguments) {
  if (is_atomic_function(name)) return call_atomic(out, name, std::move(arguments));
  if (name == "__ldg") {
    check_argument_count(out, name, 1, arguments.size());
    return read(out, dereference(out, std::move(arguments[0])));
  }
  const Builtin& builtin = *find_builtin(name);
  const std::string& signature = builtin.signature;
  check_argument_count(out, name, signature.find('>'), arguments.size());
  refuse_unfaithful(out, name, arguments);

  const Dtype generic = generic_dtype(signature, arguments);
  std::string codes[4];
  for (size_t k = 0; k < arguments.size(); ++k) {
    const Type type = type_of_letter(signature[k], generic);
    if (type.is_pointer() &&
        (arguments[k].type.is_scalar() || arguments[k].type.space != Space::kPrivate)) {
      out.fail("argument {} of '{}' must point at a local variable", k + 1, name);
    }
    out.side_effects += type.is_pointer();
    codes[k] = convert(out, std::move(arguments[k]), type).code;
  }
  const std::string function =
      builtin.file.empty() ? "" : special_function(out, builtin.file, generic);
  const std::string& pattern = is_float(generic) ? builtin.pattern : builtin.integer_pattern;
  return {type_of_letter(signature.back(), generic),
          fmt::format(fmt::runtime(pattern), codes[0], codes[1], codes[2], codes[3],
                      fmt::arg("T", out.spell(generic)), fmt::arg("f", function))};
}

}  // namespace clarray::dialect
