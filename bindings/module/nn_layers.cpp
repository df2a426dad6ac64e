// Activations, softmax, dropout, pooling and batch normalisation.
#include "clarray/error.h"
#include "clarray/nn/activation.h"
#include "clarray/nn/batch_norm.h"
#include "clarray/nn/dropout.h"
#include "clarray/nn/labels.h"
#include "clarray/nn/pooling.h"
#include "convert.h"
#include "module.h"

namespace clarray::python {
namespace {

using namespace py::literals;
using MaybeDims = std::optional<Dims>;
using MaybeArray = std::optional<Array>;

void bind_activations(py::module_& module) {
  module.def("relu", nn::relu, "x"_a, "max(x, 0).");
  module.def("sigmoid", nn::sigmoid, "x"_a, "1 / (1 + exp(-x)).");
  module.def("tanh", nn::tanh, "x"_a, "The hyperbolic tangent.");
  module.def("clipped_relu", nn::clipped_relu, "x"_a, "ceiling"_a, "min(max(x, 0), ceiling).");

  const char* const doc =
      "The gradient for x, from the function's result y and the gradient for y.";
  module.def("relu_gradient", nn::relu_gradient, "y"_a, "gy"_a, doc);
  module.def("sigmoid_gradient", nn::sigmoid_gradient, "y"_a, "gy"_a, doc);
  module.def("tanh_gradient", nn::tanh_gradient, "y"_a, "gy"_a, doc);
  module.def("clipped_relu_gradient", nn::clipped_relu_gradient, "y"_a, "gy"_a, "ceiling"_a, doc);

  const auto def_softmax = [&](const std::string& name, auto forward, auto gradient,
                               const char* meaning) {
    module.def(
        name.c_str(), [forward](const Array& x, Integer axis) { return forward(x, axis); }, "x"_a,
        "axis"_a = -1, meaning);
    module.def(
        (name + "_gradient").c_str(),
        [gradient](const Array& y, const Array& gy, Integer axis) { return gradient(y, gy, axis); },
        "y"_a, "gy"_a, "axis"_a = -1, doc);
  };
  def_softmax("softmax", nn::softmax, nn::softmax_gradient,
              "exp(x), scaled to sum to one along the axis.");
  def_softmax("log_softmax", nn::log_softmax, nn::log_softmax_gradient,
              "The logarithm of the softmax, without its underflow.");
}

void bind_pooling(py::module_& module) {
  module.def(
      "max_pool",
      [](const Array& x, const Dims& size, const MaybeDims& stride, const Dims& pad, bool cover_all,
         const Out& out) {
        return out.result(nn::max_pool(x, {size, stride, pad}, {cover_all, out.array()}));
      },
      "x"_a, "size"_a, "stride"_a = py::none(), "pad"_a = 0, "cover_all"_a = false,
      "out"_a = py::none(),
      "The greatest value in each window of (batch, channels, spatial...) images.\n\n"
      "The stride is the size by default. cover_all, which out's shape may imply, adds a last\n"
      "window where that is needed to reach the end.");
  module.def(
      "max_pool_gradient",
      [](const Array& x, const Array& gy, const Dims& size, const MaybeDims& stride,
         const Dims& pad) {
        return nn::max_pool_gradient(x, gy, {size, stride, pad});
      },
      "x"_a, "gy"_a, "size"_a, "stride"_a = py::none(), "pad"_a = 0,
      "The gradient for x. Each window's goes to its first greatest element.");
  module.def(
      "average_pool",
      [](const Array& x, const Dims& size, const MaybeDims& stride, const Dims& pad, bool count_pad,
         bool cover_all, const Out& out) {
        return out.result(
            nn::average_pool(x, {size, stride, pad}, count_pad, {cover_all, out.array()}));
      },
      "x"_a, "size"_a, "stride"_a = py::none(), "pad"_a = 0, "count_pad"_a = true,
      "cover_all"_a = false, "out"_a = py::none(),
      "The mean of each of max_pool's windows. Padding is zeros, or left out without count_pad.");
  module.def(
      "average_pool_gradient",
      [](const Dims& x_shape, const Array& gy, const Dims& size, const MaybeDims& stride,
         const Dims& pad, bool count_pad) {
        return nn::average_pool_gradient(x_shape, gy, {size, stride, pad}, count_pad);
      },
      "x_shape"_a, "gy"_a, "size"_a, "stride"_a = py::none(), "pad"_a = 0, "count_pad"_a = true,
      "The gradient for images of shape x_shape.");
}

py::tuple to_tuple(const nn::BatchNormGradients& gradients) {
  return py::make_tuple(gradients.x, gradients.gamma, gradients.beta);
}

void bind_batch_norm(py::module_& module) {
  const double default_eps = nn::BatchNormOptions().eps;
  module.def(
      "batch_norm",
      [](const Array& x, const Array& gamma, const Array& beta, const MaybeArray& mean,
         const MaybeArray& var, double eps, double decay, const MaybeDims& axes) {
        if (mean.has_value() != var.has_value()) {
          throw ValueError("batch_norm: give both running_mean and running_var, or neither");
        }
        std::optional<nn::RunningStatistics> running;
        if (mean && var) running = {*mean, *var, decay};
        const nn::BatchNormResult result = nn::batch_norm(x, gamma, beta, running, {axes, eps});
        return py::make_tuple(result.y, result.mean, result.inv_std);
      },
      "x"_a, "gamma"_a, "beta"_a, "running_mean"_a = py::none(), "running_var"_a = py::none(),
      "eps"_a = default_eps, "decay"_a = nn::RunningStatistics::kDefaultDecay,
      "axis"_a = py::none(),
      "Normalises x by its own statistics over the axes, and returns (y, mean, inv_std).\n\n"
      "By default the axes are the first and those that follow gamma's. Each running array "
      "becomes\n"
      "decay * itself + (1 - decay) * the batch's, whose variance is taken unbiased.");
  module.def(
      "batch_norm_gradient",
      [](const Array& x, const Array& gamma, const Array& gy, const Array& mean,
         const Array& inv_std, const MaybeDims& axes) {
        return to_tuple(nn::batch_norm_gradient(x, gamma, gy, mean, inv_std, axes));
      },
      "x"_a, "gamma"_a, "gy"_a, "mean"_a, "inv_std"_a, "axis"_a = py::none(),
      "The gradients for (x, gamma, beta), from the mean and inv_std that batch_norm gave.");
  module.def(
      "fixed_batch_norm",
      [](const Array& x, const Array& gamma, const Array& beta, const Array& mean, const Array& var,
         double eps, const MaybeDims& axes) {
        return nn::fixed_batch_norm(x, gamma, beta, mean, var, {axes, eps});
      },
      "x"_a, "gamma"_a, "beta"_a, "mean"_a, "var"_a, "eps"_a = default_eps, "axis"_a = py::none(),
      "(x - mean) / sqrt(var + eps) * gamma + beta, with batch_norm's axes.");
  module.def(
      "fixed_batch_norm_gradient",
      [](const Array& x, const Array& gamma, const Array& gy, const Array& mean, const Array& var,
         double eps, const MaybeDims& axes) {
        return to_tuple(nn::fixed_batch_norm_gradient(x, gamma, gy, mean, var, {axes, eps}));
      },
      "x"_a, "gamma"_a, "gy"_a, "mean"_a, "var"_a, "eps"_a = default_eps, "axis"_a = py::none(),
      "The gradients for (x, gamma, beta), with mean and var held constant.");
}

}  // namespace

void bind_layers(py::module_& module) {
  bind_activations(module);
  bind_pooling(module);
  bind_batch_norm(module);
  module.def(
      "dropout", nn::dropout, "x"_a, "ratio"_a, "seed"_a, "draw"_a = 0,
      "Zeroes each element with probability ratio, and divides the rest by 1 - ratio.\n\n"
      "The mask follows from seed, draw and each element's position, so count up draw for a\n"
      "fresh one. The gradient is the same call on the gradient for the result.");
  module.def(
      "checked_labels", nn::checked_labels, "labels"_a, "classes"_a, "ignored"_a = py::none(),
      "A copy of the labels that is safe to index with.\n\n"
      "One that is neither in range(classes) nor ignored raises IndexError at the next host\n"
      "read, and becomes ignored, or else zero.");
}

}  // namespace clarray::python
