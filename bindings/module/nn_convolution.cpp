#include "clarray/nn/convolution.h"
#include "convert.h"
#include "module.h"

namespace clarray::python {

void bind_convolution(py::module_& nn) {
  using py::literals::operator""_a;
  using Bias = std::optional<Array>;
  nn.def(
      "convolution",
      [](const Array& x, const Array& w, const Bias& bias, const Dims& stride, const Dims& pad,
         const Dims& dilation, Integer groups, const Out& out) {
        return out.result(
            nn::convolution(x, w, bias, {stride, pad, dilation, groups, out.array()}));
      },
      "Slides filters of (output channels, channels / groups, taps...) over images of (batch, "
      "channels, spatial...), with one to three spatial axes.",
      "x"_a, "w"_a, "bias"_a = py::none(), "stride"_a = 1, "pad"_a = 0, "dilation"_a = 1,
      "groups"_a = 1, "out"_a = py::none());
  nn.def(
      "convolution_transpose",
      [](const Array& x, const Array& w, const Bias& bias, const Dims& stride, const Dims& pad,
         const Dims& dilation, Integer groups, const std::optional<Dims>& size, const Out& out) {
        return out.result(nn::convolution_transpose(
            x, w, bias, {stride, pad, dilation, groups, out.array()}, size));
      },
      "The gradient with respect to a convolution's images, if `x` is that of its output. Their "
      "spatial shape is `size`, or else that of `out`, or else the least that fits.",
      "x"_a, "w"_a, "bias"_a = py::none(), "stride"_a = 1, "pad"_a = 0, "dilation"_a = 1,
      "groups"_a = 1, "size"_a = py::none(), "out"_a = py::none());
  nn.def(
      "convolution_filter_gradient",
      [](const Array& x, const Array& gy, const Dims& taps, const Dims& stride, const Dims& pad,
         const Dims& dilation, Integer groups, const Out& out) {
        return out.result(nn::convolution_filter_gradient(
            x, gy, taps, {stride, pad, dilation, groups, out.array()}));
      },
      "The gradient with respect to a convolution's filter, whose spatial shape is `taps`.", "x"_a,
      "gy"_a, "taps"_a, "stride"_a = 1, "pad"_a = 0, "dilation"_a = 1, "groups"_a = 1,
      "out"_a = py::none());

  nn.def(
      "workspace_limit", [] { return nn::workspace_limit(); },
      "The most temporary bytes that a convolution takes on the current device, to go faster.");
  nn.def(
      "set_workspace_limit",
      [](const std::optional<Integer>& bytes) {
        nn::set_workspace_limit(bytes ? std::optional<int64_t>(*bytes) : std::nullopt);
      },
      "Sets that limit, which stays within a quarter of each device. None restores the default.",
      "bytes"_a);
}

}  // namespace clarray::python
