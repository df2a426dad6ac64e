#include "clarray/nn/dropout.h"

#include <cmath>

#include "nn/checks.h"
#include "nn/float_body.h"
#include "runtime/fail.h"
#include "runtime/kernel_files.h"

namespace clarray::nn {

Array dropout(const Array& x, double ratio, uint64_t seed, uint64_t draw) {
  require_float("dropout", "x", x);
  if (!(ratio >= 0 && ratio <= 1)) {
    fail<ValueError>("dropout: the ratio must be from 0 to 1, not {}", ratio);
  }
  const Dtype dtype = ops::widened(x.dtype());
  const engine::BodyPtr& body = ops::builtin_body(ops::typed_name("dropout", dtype), [&] {
    dialect::Body start;
    start.source = runtime::kernel_file("philox.cl");
    start.parameters = {{Dtype::kUInt64, ops::Passing::kInput},
                        {Dtype::kUInt64, ops::Passing::kInput},
                        {Dtype::kUInt32, ops::Passing::kInput}};
    start.uses_index = true;
    start.random_key = 0;
    return float_recipe(dtype, {2, 0, 1}, runtime::kernel_file("nn/dropout.cl"), {}, start);
  });
  const auto threshold = static_cast<uint32_t>(std::min<double>(std::ldexp(ratio, 32), UINT32_MAX));
  const double scale = ratio < 1 ? 1 / (1 - ratio) : 0;
  Array y(x.shape(), x.dtype(), x.device());
  engine::submit("dropout", {body, x.shape(), {seed, draw, threshold, scale, x, y}});
  return y;
}

}  // namespace clarray::nn
