// Makes the bodies of layers whose parameters are all of one float dtype.
#pragma once

#include "ops/builtin.h"
#include "ops/reduction.h"

namespace clarray::nn {

// How many parameters a body has of each kind. It takes them in this order.
struct Signature {
  int inputs = 0, uniforms = 0, outputs = 0, updated = 0, result_inputs = 0;
};

// Continues `start` with `source`, for T = `dtype`.
ops::Recipe float_recipe(Dtype dtype, const Signature& signature, std::string_view source,
                         ops::Macros macros = {}, dialect::Body start = {});

// An elementwise body that sets its one output to `formula`, of the inputs that `names` lists.
const engine::BodyPtr& formula_body(std::string_view name, Dtype dtype,
                                    std::initializer_list<std::string_view> names,
                                    std::string_view formula);

}  // namespace clarray::nn
