// A window that slides over the spatial axes of an array, as in convolution and pooling.
#pragma once

#include <string>
#include <string_view>

#include "engine/command.h"

namespace clarray::nn {

inline constexpr int kMostSpatialAxes = 3;

// Tap t of the window at output q lies on input q * stride - pad + t * dilation, or on padding.
// Each field has an entry for each spatial axis.
struct Window {
  // `inputs` and `taps` have an entry for each axis. So has each setting, or else one for them all.
  // The outputs are the windows that fit or, with `cover_all`, enough to reach the padding's end.
  // Throws ValueError for a bad setting, or if no window fits.
  static Window over(std::string_view op, const Dims& inputs, const Dims& taps, const Dims& stride,
                     const Dims& pad, const Dims& dilation = {1}, bool cover_all = false);

  int ndim() const { return inputs.size(); }

  // The greatest offset that a kernel forms in one channel of one image, padding included.
  int64_t reach() const;

  // The most taps that a kernel tries for one input. Without dilation, all of them lie on it.
  int64_t taps_on_input() const;

  Dims inputs, taps, stride, pad, dilation, outputs;
};

// An entry for each of `ndim` axes. Throws ValueError for another count, or a value out of range.
Dims per_axis(std::string_view op, std::string_view name, const Dims& values, int ndim,
              int64_t least);

// The lengths after the batch and the channels. Throws ValueError unless there are one to three.
Dims spatial_shape(std::string_view op, std::string_view name, const Dims& shape);
inline Dims spatial_shape(std::string_view op, std::string_view name, const Array& array) {
  return spatial_shape(op, name, array.shape());
}

// What a body needs in order to use the loops in kernels/nn/window.cl.
class WindowLoops {
 public:
  // `steps` counts the turns of the loops in the whole command. Where they repay a compile, a small
  // window's settings become constants. The results are the same either way. A body `gathers` if
  // it gives an element for each input.
  WindowLoops(const Window& window, double steps, int device, bool gathers = false);

  bool is_unrolled() const { return is_unrolled_; }
  std::string name() const;    // part of a C identifier; equal names mean equal sources
  std::string source() const;  // goes before the body's own

  // The body may add numbers of its own, which it finds at WINDOW_OWN.
  engine::Geometry geometry() const;

 private:
  const Window& window_;
  double steps_;
  bool is_unrolled_;
  int64_t run_ = 1;  // see kernels/nn/window.cl
};

}  // namespace clarray::nn
