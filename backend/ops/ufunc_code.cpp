#include "ops/ufunc_code.h"

#include <fmt/core.h>

#include "dialect/special_functions.h"
#include "ops/real_macros.h"
#include "runtime/kernel_files.h"

namespace clarray::ops {
namespace {

std::string result_of(std::string_view code, Dtype dtype) {
  if (dtype == Dtype::kBool) return dialect::cast(code, Dtype::kInt32, dtype);
  return fmt::format("({})({})", dialect::value_type(dtype), code);
}

std::string helpers_of(const Ufunc& ufunc) {
  std::string source;
  for (std::string_view files = ufunc.helper_file; !files.empty();) {
    const std::string file(files.substr(0, files.find(' ')));
    if (file.find('.') != file.npos) {
      source += runtime::kernel_file("elementwise/" + file);
    } else {
      for (const std::string_view each : dialect::special_function_files(file)) {
        source += runtime::kernel_file(fmt::format("dialect/{}.cl", each));
      }
    }
    files.remove_prefix(std::min(file.size() + 1, files.size()));
  }
  return source;
}

// The helper functions, and the macros that they and the row's code use.
Recipe start_recipe(const Ufunc& ufunc, Dtype dtype) {
  Recipe recipe{dtype};
  const std::string_view code = ufunc_code(ufunc, dtype);
  recipe.body.takes_complex = true;
  recipe.body.may_fault = code.find("site") != code.npos;
  if (is_complex(dtype)) return recipe;
  recipe.body.source = helpers_of(ufunc);
  if (ufunc.rule == Ufunc::kSpecial) recipe.macros = real_macros(dtype);
  const auto define_if_used = [&](std::string_view macro, std::string value) {
    const std::string_view word = macro.substr(0, macro.find('('));
    if (code.find(word) == code.npos && recipe.body.source.find(word) == std::string::npos) return;
    recipe.macros.emplace_back(macro, std::move(value));
  };
  define_if_used("IS_HALF", flag(dtype == Dtype::kFloat16));
  define_if_used("MATH(name)", dtype == Dtype::kFloat64 ? "M_##name" : "M_##name##_F");
  return recipe;
}

// "T a, T b, "
std::string declare_operands(const Ufunc& ufunc, const UfuncLoop& loop) {
  std::string operands;
  for (int n = 0; n < ufunc.arity; ++n) {
    const Dtype dtype = loop.inputs[n];
    operands += fmt::format("{} {}, ", dtype == loop.inputs[0] ? "T" : dialect::value_type(dtype),
                            "abc"[n]);
  }
  return operands;
}

std::string_view neutral_of(const Ufunc& ufunc, Dtype dtype) {
  using Neutral = Ufunc::Neutral;
  switch (ufunc.neutral) {
    case Neutral::kOne:
      return is_complex(dtype) ? "1, 0" : "1";
    case Neutral::kAllBits:
      return dtype == Dtype::kBool ? "1" : "-1";
    case Neutral::kMinusInfinity:
    case Neutral::kLowest:
      return dialect::lowest_value(dtype);
    case Neutral::kHighest:
      return dialect::highest_value(dtype);
    case Neutral::kNanOrLowest:
      return is_inexact(dtype) ? "NAN" : dialect::lowest_value(dtype);
    case Neutral::kNanOrHighest:
      return is_inexact(dtype) ? "NAN" : dialect::highest_value(dtype);
    default:
      return "0";
  }
}

}  // namespace

std::string_view ufunc_code(const Ufunc& ufunc, Dtype dtype) {
  if (dtype == Dtype::kBool) return ufunc.bool_code;
  if (is_complex(dtype)) return ufunc.complex_code.empty() ? Ufunc::kRefuse : ufunc.complex_code;
  return is_float(dtype) ? ufunc.float_code : ufunc.integer_code;
}

Recipe ufunc_map(const Ufunc& ufunc, const UfuncLoop& loop) {
  Recipe recipe = start_recipe(ufunc, loop.inputs[0]);
  dialect::Body& body = recipe.body;
  body.source += "void NAME(" + declare_operands(ufunc, loop);
  for (int n = 0; n < ufunc.arity; ++n)
    body.parameters.push_back({loop.inputs[n], Passing::kInput});
  for (int n = 0; n < ufunc.result_count(); ++n) {
    body.source += fmt::format("{}* {}, ", dialect::value_type(loop.outputs[n]), "yz"[n]);
    body.parameters.push_back({loop.outputs[n], Passing::kOutput});
  }
  body.source += fmt::format("const clarray_site* site) {{ *y = {}; }}",
                             result_of(ufunc_code(ufunc, loop.inputs[0]), loop.outputs[0]));
  return recipe;
}

Recipe ufunc_function(const Ufunc& ufunc, const UfuncLoop& loop) {
  const Dtype dtype = loop.inputs[0];
  Recipe recipe = start_recipe(ufunc, dtype);
  recipe.body.source +=
      fmt::format("static inline {} LOCAL(apply)({}const clarray_site* site) {{ return {}; }}\n",
                  dialect::value_type(loop.outputs[0]), declare_operands(ufunc, loop),
                  result_of(ufunc_code(ufunc, dtype), loop.outputs[0]));
  if (ufunc.is_reorderable()) {
    recipe.macros.emplace_back("NEUTRAL", fmt::format("((T)({}))", neutral_of(ufunc, dtype)));
  }
  return recipe;
}

}  // namespace clarray::ops
