#include "nn/window.h"

#include <fmt/core.h>

#include <numeric>

#include "runtime/fail.h"
#include "runtime/kernel_files.h"

namespace clarray::nn {
namespace {

using fmt::format;

// For a stride, a padding, a dilation or a window's length, so that no index overflows.
constexpr int64_t kLargestSetting = int64_t{1} << 30;
constexpr double kLargestReach = 1e18;

constexpr int64_t kMostUnrolledTaps = 49;
constexpr int64_t kLongestRun = 4;

// Unrolling saves about this many steps of a product in each turn of the loops. A layer runs many
// times, so one call need only repay this share of the compile.
constexpr double kStepsSavedInTurn = 32, kShareOfCompile = 1e-4;

double reach_of(const Window& window) {
  double reach = 1;
  for (int axis = 0; axis < window.ndim(); ++axis) {
    reach *= static_cast<double>(window.inputs[axis] + 2 * std::abs(window.pad[axis]) +
                                 window.stride[axis]);
  }
  return reach;
}

}  // namespace

Window Window::over(std::string_view op, const Dims& inputs, const Dims& taps, const Dims& stride,
                    const Dims& pad, const Dims& dilation, bool cover_all) {
  const int ndim = inputs.size();
  Window window{inputs, per_axis(op, "the window's size", taps, ndim, 1),
                per_axis(op, "stride", stride, ndim, 1), per_axis(op, "pad", pad, ndim, 0),
                per_axis(op, "dilation", dilation, ndim, 1)};
  for (int axis = 0; axis < ndim; ++axis) {
    const int64_t span = (window.taps[axis] - 1) * window.dilation[axis] + 1;
    const int64_t room =
        inputs[axis] + 2 * window.pad[axis] - span + (cover_all ? window.stride[axis] - 1 : 0);
    if (room < 0) {
      fail<ValueError>("{}: a window of {} with dilation {} does not fit in {} with pad {}", op,
                       to_string(window.taps), to_string(window.dilation), to_string(inputs),
                       to_string(window.pad));
    }
    window.outputs.push_back(room / window.stride[axis] + 1);
  }
  if (reach_of(window) > kLargestReach) {
    fail<ValueError>("{}: stride {} and pad {} are too large", op, to_string(window.stride),
                     to_string(window.pad));
  }
  return window;
}

int64_t Window::reach() const { return static_cast<int64_t>(reach_of(*this)); }

int64_t Window::taps_on_input() const {
  int64_t count = 1;
  for (int axis = 0; axis < ndim(); ++axis) {
    count *= dilation[axis] == 1 ? std::min((taps[axis] - 1) / stride[axis] + 1, outputs[axis])
                                 : taps[axis];
  }
  return count;
}

Dims per_axis(std::string_view op, std::string_view name, const Dims& values, int ndim,
              int64_t least) {
  if (values.size() != 1 && values.size() != ndim) {
    fail<ValueError>("{}: {} needs one value, or one for each of {} spatial axes, not {}", op, name,
                     ndim, to_string(values));
  }
  for (const int64_t value : values) {
    if (value < least || value > kLargestSetting) {
      fail<ValueError>("{}: {} must be from {} to {}, not {}", op, name, least, kLargestSetting,
                       to_string(values));
    }
  }
  return values.size() == ndim ? values : Dims::filled(ndim, values[0]);
}

Dims spatial_shape(std::string_view op, std::string_view name, const Dims& shape) {
  if (shape.size() < 3 || shape.size() > 2 + kMostSpatialAxes) {
    fail<ValueError>(
        "{}: {} needs two leading axes and one to three spatial ones, but has shape {}", op, name,
        to_string(shape));
  }
  return shape.slice(2, shape.size());
}

WindowLoops::WindowLoops(const Window& window, double steps, int device, bool gathers)
    : window_(window), steps_(steps) {
  const engine::Tuning& tuning = engine::tuning_of(device);
  const double saved = steps * kStepsSavedInTurn / tuning.steps_per_second;
  is_unrolled_ = saved > kShareOfCompile * tuning.compile_seconds &&
                 std::all_of(window.taps.begin(), window.taps.end(),
                             [](int64_t taps) { return taps <= kMostUnrolledTaps; }) &&
                 window.taps.product() <= kMostUnrolledTaps;
  if (is_unrolled_ && gathers && window.stride.back() > 1 && !tuning.loops_in_runs) {
    run_ = std::gcd(window.inputs.back(), kLongestRun);
  }
}

std::string WindowLoops::name() const {
  std::string name = format("window{}r{}", window_.ndim(), run_);
  for (int axis = 0; axis < window_.ndim() && is_unrolled_; ++axis) {
    name += format("_{}s{}p{}d{}", window_.taps[axis], window_.stride[axis], window_.pad[axis],
                   window_.dilation[axis]);
  }
  std::replace(name.begin(), name.end(), '-', '_');
  return name;
}

std::string WindowLoops::source() const {
  std::string source = format(
      "#define WINDOW_AXES {}\n#define WINDOW_IS_UNROLLED {:d}\n"
      "#define WINDOW_INPUT_RUN {}\n",
      window_.ndim(), is_unrolled_, run_);
  for (int axis = 0; axis < kMostSpatialAxes; ++axis) {
    const auto fixed = [&](const Dims& values, int64_t unused = 1) {
      return is_unrolled_ && axis < window_.ndim() ? values[axis] : unused;
    };
    source += format(
        "#define WINDOW_TAPS_{0} {1}\n#define WINDOW_STRIDE_{0} {2}\n"
        "#define WINDOW_DILATION_{0} {3}\n#define WINDOW_PAD_{0} {4}\n",
        axis, fixed(window_.taps), fixed(window_.stride), fixed(window_.dilation),
        fixed(window_.pad, 0));
  }
  return source.append(runtime::kernel_file("nn/window.cl"));
}

engine::Geometry WindowLoops::geometry() const {
  engine::Geometry geometry{{}, window_.reach(), steps_ * kStepsSavedInTurn};
  geometry.has_runs = run_ > 1;
  geometry.numbers.reserve(64);
  for (int axis = 0; axis < window_.ndim(); ++axis) {
    geometry.add_divisor(window_.inputs[axis]);
    geometry.add_divisor(window_.outputs[axis]);
    geometry.add_divisor(window_.stride[axis]);
    geometry.add(window_.taps[axis]);
    geometry.add(window_.pad[axis]);
    geometry.add(window_.dilation[axis]);
  }
  return geometry;
}

}  // namespace clarray::nn
