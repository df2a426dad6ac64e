// Convolution over one to three spatial axes, as neural networks mean it: the filter is not
// flipped.
//
// Images `x` are (batch, channels, spatial...), and a filter `w` is (output channels, channels /
// groups, taps...). All arrays have the same float dtype and any strides. float16 is summed in
// float32. `out` may overlap an input.
#pragma once

#include <optional>

#include "clarray/array.h"

namespace clarray::nn {

struct ConvolutionOptions {
  Dims stride = {1}, pad = {0}, dilation = {1};  // for each spatial axis, or one for all
  int64_t groups = 1;
  std::optional<Array> out;
};

// `bias` has an element for each output channel.
Array convolution(const Array& x, const Array& w, const std::optional<Array>& bias = std::nullopt,
                  const ConvolutionOptions& options = {});

// The gradient with respect to a convolution's images, if `x` is that of its output. With a stride,
// several spatial sizes give the same output: `size` chooses, or else `out`, or else it is the
// least.
Array convolution_transpose(const Array& x, const Array& w,
                            const std::optional<Array>& bias = std::nullopt,
                            const ConvolutionOptions& options = {},
                            const std::optional<Dims>& size = std::nullopt);

// The gradient with respect to the filter, whose spatial shape is `taps`.
Array convolution_filter_gradient(const Array& x, const Array& gy, const Dims& taps,
                                  const ConvolutionOptions& options = {});

// The most temporary bytes that one convolution takes to go faster. It splits its batch to stay
// within them. A limit that is set holds for every device, up to a quarter of its memory; setting
// none restores the default.
int64_t workspace_limit(int device = current_device());
void set_workspace_limit(std::optional<int64_t> bytes);

}  // namespace clarray::nn
