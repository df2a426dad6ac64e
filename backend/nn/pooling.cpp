#include "clarray/nn/pooling.h"

#include <fmt/core.h>

#include "clarray/reduction.h"
#include "clarray/ufunc.h"
#include "nn/checks.h"
#include "nn/window_map.h"
#include "ops/reduction.h"
#include "runtime/fail.h"

namespace clarray::nn {
namespace {

// Past this, a window is worth sharing among work-items, as a reduction does.
constexpr int64_t kMostTapsAlone = 64;

// Up to this, it is cheaper for each input to search its one window than to store the winners.
constexpr int64_t kMostTapsSearchedAgain = 4;

enum class Method : uint8_t { kMax, kAverage, kAverageOfInputs };

// In the order of kernels/nn/pooling.cl.
enum class Part : uint8_t { kForward, kGradient, kWinners, kGradientFromWinners };

bool gathers(Part part) { return part == Part::kGradient || part == Part::kGradientFromWinners; }

Window window_for(std::string_view op, const Dims& x_shape, const PoolingWindow& settings,
                  bool cover_all, const Array* output) {
  const Dims inputs = spatial_shape(op, "x", x_shape);
  if (inputs.product() == 0) {
    fail<ValueError>("{}: the images in x, of shape {}, are empty", op, to_string(x_shape));
  }
  const int ndim = inputs.size();
  const Dims taps = per_axis(op, "the window's size", settings.size, ndim, 1);
  const Dims stride = per_axis(op, "stride", settings.stride.value_or(taps), ndim, 1);
  const Dims pad = per_axis(op, "pad", settings.pad, ndim, 0);
  if (output != nullptr && output->ndim() == x_shape.size()) {
    for (int axis = 0; axis < ndim; ++axis) {
      const int64_t room = inputs[axis] + 2 * pad[axis] - taps[axis];
      cover_all = cover_all || room < 0 || output->shape()[2 + axis] > room / stride[axis] + 1;
    }
  }
  return Window::over(op, inputs, taps, stride, pad, {1}, cover_all);
}

// One call, on images of `x_shape` with the dtype and device of `like`.
class Pooling {
 public:
  // `output` is the result, or the gradient with respect to that, if the caller has either.
  Pooling(std::string_view op, Method method, const Dims& x_shape, const Array& like,
          const PoolingWindow& settings, bool cover_all, const Array* output)
      : op_(op),
        method_(method),
        x_shape_(x_shape),
        dtype_(like.dtype()),
        device_(like.device()),
        window_(window_for(op, x_shape, settings, cover_all, output)),
        y_shape_(x_shape.slice(0, 2) + window_.outputs) {}

  Array forward(const Array& x, const std::optional<Array>& out) const {
    require_float(op_, "x", x);
    if (out) require(op_, "out", *out, y_shape_, dtype_);
    Array y = out ? *out : Array(y_shape_, dtype_, device_);
    if (!suits_reduction()) return run(Part::kForward, x, y);
    return (method_ == Method::kMax ? max : mean)(windows_of(x), into(y));
  }

  Array max_gradient(const Array& x, const Array& gy) const {
    require_float(op_, "x", x);
    require(op_, "gy", gy, y_shape_, dtype_);
    const Array gx(x_shape_, dtype_, device_);
    const bool has_lanes = map_for(Part::kGradient).has_lanes();
    if (taps() <= kMostTapsSearchedAgain && window_.taps_on_input() == 1 && !has_lanes) {
      return run(Part::kGradient, contiguous(x), contiguous(gy), gx);
    }
    const Dtype integer = taps() <= UINT8_MAX + 1 ? Dtype::kUInt8 : Dtype::kInt64;
    const Array winners(y_shape_, has_lanes && !suits_reduction() ? dtype_ : integer, device_);
    if (suits_reduction()) {
      argmax(windows_of(x), into(winners));
    } else {
      run(Part::kWinners, x, winners);
    }
    return run(Part::kGradientFromWinners, winners, contiguous(gy), gx);
  }

  Array average_gradient(const Array& gy) const {
    require_float(op_, "gy", gy);
    require(op_, "gy", gy, y_shape_, dtype_);
    const Array gx(x_shape_, dtype_, device_);
    if (!is_whole_image()) return run(Part::kGradient, gy, gx);
    return divide.apply({gy, taps()}, {gx, ops::widened(dtype_)});
  }

 private:
  int64_t taps() const { return window_.taps.product(); }

  bool meets_padding() const {
    for (int axis = 0; axis < window_.ndim(); ++axis) {
      const int64_t end = (window_.outputs[axis] - 1) * window_.stride[axis] + window_.taps[axis];
      if (window_.pad[axis] > 0 || end > window_.inputs[axis]) return true;
    }
    return false;
  }

  bool is_whole_image() const { return window_.taps == window_.inputs && !meets_padding(); }
  bool suits_reduction() const {
    return is_whole_image() || (taps() > kMostTapsAlone && !meets_padding());
  }

  // A view with the output's axes, and then the taps'.
  Array windows_of(const Array& x) const {
    Dims strides = x.strides() + x.strides().slice(2, x.ndim());
    for (int axis = 0; axis < window_.ndim(); ++axis) {
      if (window_.outputs[axis] > 1) strides[2 + axis] *= window_.stride[axis];
    }
    return x.view(y_shape_ + window_.taps, strides, x.offset());
  }

  ReduceOptions into(const Array& out) const {
    return {Dims::range(y_shape_.size(), y_shape_.size() + window_.ndim()), false, {}, out};
  }

  WindowMap map_for(Part part) const {
    const int64_t turns = gathers(part) ? window_.taps_on_input() : taps();
    const auto size = static_cast<double>((gathers(part) ? x_shape_ : y_shape_).product());
    const WindowMap map(window_, gathers(part) ? Side::kInputs : Side::kOutputs,
                        size * static_cast<double>(turns), device_);
    if (map.is_cut_short()) {
      fail<ValueError>(
          "{}: a window of {} with stride {} and pad {} needs a longer loop than {} runs", op_,
          to_string(window_.taps), to_string(window_.stride), to_string(window_.pad),
          devices()[device_].name);
    }
    return map;
  }

  Array run(Part part, const Array& source, const Array& other, const Array& result) const {
    const WindowMap map = map_for(part);
    const auto macros = [&](bool in_lanes) -> ops::Macros {
      return {{"PART", std::to_string(static_cast<int>(part))},
              {"IS_MAX", ops::flag(method_ == Method::kMax)},
              {"COUNTS_PAD", ops::flag(method_ == Method::kAverage)},
              {"TAP", in_lanes ? "V" : "clarray_index"}};
    };
    const std::string name =
        fmt::format("pool{}{}", static_cast<int>(method_), static_cast<int>(part));
    map.submit(op_, {name, "nn/pooling.cl", macros}, {source, other, std::nullopt, result},
               map.loops().geometry());
    return result;
  }

  // For a part that reads one array.
  Array run(Part part, const Array& array, const Array& result) const {
    const Array source = contiguous(array);
    return run(part, source, source, result);
  }

  std::string_view op_;
  Method method_;
  const Dims& x_shape_;
  Dtype dtype_;
  int device_;
  Window window_;
  Dims y_shape_;
};

Method average_method(bool count_pad) {
  return count_pad ? Method::kAverage : Method::kAverageOfInputs;
}

Array pool(std::string_view op, Method method, const Array& x, const PoolingWindow& window,
           const PoolingOutput& output) {
  return Pooling(op, method, x.shape(), x, window, output.cover_all,
                 output.out ? &*output.out : nullptr)
      .forward(x, output.out);
}

}  // namespace

Array max_pool(const Array& x, const PoolingWindow& window, const PoolingOutput& output) {
  return pool("max_pool", Method::kMax, x, window, output);
}

Array max_pool_gradient(const Array& x, const Array& gy, const PoolingWindow& window) {
  return Pooling("max_pool_gradient", Method::kMax, x.shape(), x, window, false, &gy)
      .max_gradient(x, gy);
}

Array average_pool(const Array& x, const PoolingWindow& window, bool count_pad,
                   const PoolingOutput& output) {
  return pool("average_pool", average_method(count_pad), x, window, output);
}

Array average_pool_gradient(const Dims& x_shape, const Array& gy, const PoolingWindow& window,
                            bool count_pad) {
  checked_size(x_shape, gy.dtype());
  return Pooling("average_pool_gradient", average_method(count_pad), x_shape, gy, window, false,
                 &gy)
      .average_gradient(gy);
}

}  // namespace clarray::nn
