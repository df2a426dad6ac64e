#include "nn/float_body.h"

#include <fmt/core.h>

namespace clarray::nn {

using ops::Passing;

ops::Recipe float_recipe(Dtype dtype, const Signature& signature, std::string_view source,
                         ops::Macros macros, dialect::Body start) {
  start.source += source;
  for (const auto& [count, passing] : {std::pair(signature.inputs, Passing::kInput),
                                       {signature.uniforms, Passing::kUniform},
                                       {signature.outputs, Passing::kOutput},
                                       {signature.updated, Passing::kInOut},
                                       {signature.result_inputs, Passing::kResultInput}}) {
    start.parameters.insert(start.parameters.end(), count, {dtype, passing});
  }
  return {dtype, std::move(start), std::move(macros)};
}

const engine::BodyPtr& formula_body(std::string_view name, Dtype dtype,
                                    std::initializer_list<std::string_view> names,
                                    std::string_view formula) {
  return ops::builtin_body(ops::typed_name(name, dtype), [&] {
    std::string inputs;
    for (const std::string_view input : names) inputs += fmt::format("T {}, ", input);
    return float_recipe(
        dtype, {static_cast<int>(names.size()), 0, 1},
        fmt::format("void NAME({}T* result, const clarray_site* site) {{ *result = {}; }}", inputs,
                    formula));
  });
}

}  // namespace clarray::nn
