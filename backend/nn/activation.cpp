#include "clarray/nn/activation.h"

#include "clarray/ufunc.h"
#include "nn/checks.h"
#include "nn/float_body.h"
#include "runtime/fail.h"

namespace clarray::nn {
namespace {

void require_ceiling(std::string_view op, double ceiling) {
  if (!(ceiling >= 0)) fail<ValueError>("{}: the ceiling must be 0 or more, not {}", op, ceiling);
}

// The ceiling is rounded to y's dtype, as it was when it clipped y.
Array gradient(std::string_view op, const Array& y, const Array& gy, std::string_view formula,
               std::optional<double> ceiling = std::nullopt) {
  require_float(op, "y", y);
  require(op, "gy", gy, y.shape(), y.dtype());
  Array gx(y.shape(), y.dtype(), y.device());
  if (ceiling) {
    engine::submit(op, {formula_body(op, y.dtype(), {"y", "gy", "ceiling"}, formula),
                        y.shape(),
                        {y, gy, *ceiling, gx}});
  } else {
    engine::submit(op, {formula_body(op, y.dtype(), {"y", "gy"}, formula), y.shape(), {y, gy, gx}});
  }
  return gx;
}

}  // namespace

Array relu(const Array& x) {
  require_float("relu", "x", x);
  return maximum(x, 0);
}

Array relu_gradient(const Array& y, const Array& gy) {
  return gradient("relu_gradient", y, gy, "y > 0 ? gy : 0");
}

Array clipped_relu(const Array& x, double ceiling) {
  require_float("clipped_relu", "x", x);
  require_ceiling("clipped_relu", ceiling);
  return clip_between(x, 0, ceiling);
}

Array clipped_relu_gradient(const Array& y, const Array& gy, double ceiling) {
  require_ceiling("clipped_relu_gradient", ceiling);
  return gradient("clipped_relu_gradient", y, gy, "(y > 0) & (y < ceiling) ? gy : 0", ceiling);
}

Array sigmoid(const Array& x) {
  require_float("sigmoid", "x", x);
  Array y(x.shape(), x.dtype(), x.device());
  engine::submit(
      "sigmoid",
      {formula_body("sigmoid", x.dtype(), {"x"}, "1 / (1 + exp(-x))"), x.shape(), {x, y}});
  return y;
}

Array sigmoid_gradient(const Array& y, const Array& gy) {
  return gradient("sigmoid_gradient", y, gy, "gy * y * (1 - y)");
}

Array tanh(const Array& x) {
  require_float("tanh", "x", x);
  return clarray::tanh(x);
}

Array tanh_gradient(const Array& y, const Array& gy) {
  return gradient("tanh_gradient", y, gy, "gy * ((1 - y) * (1 + y))");
}

}  // namespace clarray::nn
