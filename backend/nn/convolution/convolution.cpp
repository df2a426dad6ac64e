// Checks a convolution's arguments, and runs the plan that is predicted to be fastest.
#include "clarray/nn/convolution.h"

#include <atomic>

#include "nn/checks.h"
#include "nn/convolution/methods.h"
#include "ops/reduction.h"
#include "ops/refusal.h"
#include "runtime/fail.h"

namespace clarray::nn {
namespace {

// Larger slices of a batch are hardly faster.
constexpr int64_t kDefaultWorkspace = int64_t{256} << 20;
constexpr int64_t kUnset = -1;

std::atomic<int64_t> workspace_setting{kUnset};

void run_fastest(const Convolution& c) {
  for (std::string refusal = "its loops would be too long";;) {
    const Plans plans = plans_for(c);
    if (plans.empty()) {
      fail<Error>("{}: {} cannot run any kernel for it: {}", c.op, devices()[c.device()].name,
                  refusal);
    }
    const Plan& fastest =
        *std::min_element(plans.begin(), plans.end(),
                          [](const Plan& a, const Plan& b) { return a.seconds < b.seconds; });
    try {
      return fastest.run();
    } catch (const Refusal& error) {
      refusal = error.what();
      for (const Dtype dtype : {c.dtype(), ops::widened(c.dtype())}) {
        c.table->remove(fastest.tile.value(), dtype);
      }
    }
  }
}

// `first` and `second` are those of x, w and y that the pass reads, in that order.
Array run(std::string_view op, Pass pass, Window window, const Array& first, const Array& second,
          const Dims& shape, const std::optional<Array>& bias, const ConvolutionOptions& options) {
  const Dtype dtype = first.dtype();
  if (options.out) require(op, "out", *options.out, shape, dtype);
  if (bias) require(op, "bias", *bias, {shape[1]}, dtype);
  const Dims ones = Dims::filled(window.ndim(), 1);
  std::optional<Array> column;
  if (bias) column = bias->view(bias->shape() + ones, bias->strides() + ones, bias->offset());
  const Array out = options.out ? *options.out : Array(shape, dtype, first.device());
  if (first.size() == 0 || second.size() == 0 || out.size() == 0) {
    engine::copy(op, out, column ? Operand(*column) : Operand(0));
    return out;
  }

  const bool is_usable = out.is_c_contiguous() && out.is_writeable() && !may_overlap(out, first) &&
                         !may_overlap(out, second) && !(bias && may_overlap(out, *bias));
  const Array result = is_usable ? out : Array(shape, dtype, first.device());
  const Array a = contiguous(first), b = contiguous(second);
  run_fastest({op, pass, std::move(window), options.groups, pass == Pass::kTranspose ? result : a,
               pass == Pass::kForward  ? b
               : pass == Pass::kFilter ? result
                                       : a,
               pass == Pass::kForward ? result : b, column});
  if (!is_usable) engine::copy(op, out, result);
  return out;
}

// Of `x`, after checking what it must share with `other`.
Dims checked_spatial_shape(std::string_view op, const Array& x, std::string_view name,
                           const Array& other, int64_t groups) {
  require_float(op, "x", x);
  require(op, name, other, other.shape(), x.dtype());
  Dims spatial = spatial_shape(op, "x", x);
  if (other.ndim() != x.ndim()) {
    fail<ValueError>("{}: x has shape {}, so {} needs {} axes, but has shape {}", op,
                     to_string(x.shape()), name, x.ndim(), to_string(other.shape()));
  }
  if (groups < 1) fail<ValueError>("{}: groups must be positive, not {}", op, groups);
  return spatial;
}

void require_channels(std::string_view op, bool agree, const Array& x, std::string_view name,
                      const Array& other, int64_t groups) {
  if (agree && x.shape()[1] % groups == 0) return;
  fail<ValueError>(
      "{}: x of shape {} and {} of shape {} do not go together in {} group{}; images are "
      "(batch, channels, ...) and a filter is (output channels, channels / groups, ...)",
      op, to_string(x.shape()), name, to_string(other.shape()), groups, groups > 1 ? "s" : "");
}

Window window_for(std::string_view op, const Dims& inputs, const Dims& taps,
                  const ConvolutionOptions& options,
                  const std::optional<Dims>& outputs = std::nullopt) {
  Window window = Window::over(op, inputs, taps, options.stride, options.pad, options.dilation);
  if (outputs && window.outputs != *outputs) {
    fail<ValueError>(
        "{}: images of {} give outputs of {}, not {}, with a window of {}, stride {}, pad {} and "
        "dilation {}",
        op, to_string(inputs), to_string(window.outputs), to_string(*outputs),
        to_string(window.taps), to_string(window.stride), to_string(window.pad),
        to_string(window.dilation));
  }
  return window;
}

Dims least_inputs(std::string_view op, const Dims& outputs, const Dims& taps,
                  const ConvolutionOptions& options) {
  const int ndim = outputs.size();
  const Dims stride = per_axis(op, "stride", options.stride, ndim, 1);
  const Dims pad = per_axis(op, "pad", options.pad, ndim, 0);
  const Dims dilation = per_axis(op, "dilation", options.dilation, ndim, 1);
  Dims inputs = per_axis(op, "the window's size", taps, ndim, 1);
  for (int axis = 0; axis < ndim; ++axis) {
    const int64_t span = (taps[axis] - 1) * dilation[axis] + 1;
    const int64_t strides =
        checked_size({std::max<int64_t>(outputs[axis] - 1, 0), stride[axis]}, Dtype::kFloat32);
    inputs[axis] = std::max<int64_t>(strides + span - 2 * pad[axis], 0);
  }
  return inputs;
}

}  // namespace

Array convolution(const Array& x, const Array& w, const std::optional<Array>& bias,
                  const ConvolutionOptions& options) {
  constexpr std::string_view kOp = "convolution";
  const int64_t groups = options.groups;
  const Dims inputs = checked_spatial_shape(kOp, x, "w", w, groups);
  require_channels(kOp, x.shape()[1] / groups == w.shape()[1] && w.shape()[0] % groups == 0, x, "w",
                   w, groups);
  Window window = window_for(kOp, inputs, spatial_shape(kOp, "w", w), options);
  const Dims shape = Dims{x.shape()[0], w.shape()[0]} + window.outputs;
  return run(kOp, Pass::kForward, std::move(window), x, w, shape, bias, options);
}

Array convolution_transpose(const Array& x, const Array& w, const std::optional<Array>& bias,
                            const ConvolutionOptions& options, const std::optional<Dims>& size) {
  constexpr std::string_view kOp = "convolution_transpose";
  const Dims outputs = checked_spatial_shape(kOp, x, "w", w, options.groups);
  require_channels(kOp, x.shape()[1] == w.shape()[0], x, "w", w, options.groups);
  const Dims taps = spatial_shape(kOp, "w", w);
  const Dims inputs = size ? per_axis(kOp, "size", *size, outputs.size(), 0)
                      : options.out && options.out->ndim() == x.ndim()
                          ? spatial_shape(kOp, "out", *options.out)
                          : least_inputs(kOp, outputs, taps, options);
  const Dims shape =
      Dims{x.shape()[0], checked_size({w.shape()[1], options.groups}, x.dtype())} + inputs;
  return run(kOp, Pass::kTranspose, window_for(kOp, inputs, taps, options, outputs), w, x, shape,
             bias, options);
}

Array convolution_filter_gradient(const Array& x, const Array& gy, const Dims& taps,
                                  const ConvolutionOptions& options) {
  constexpr std::string_view kOp = "convolution_filter_gradient";
  const int64_t groups = options.groups;
  const Dims inputs = checked_spatial_shape(kOp, x, "gy", gy, groups);
  require_channels(kOp, x.shape()[0] == gy.shape()[0] && gy.shape()[1] % groups == 0, x, "gy", gy,
                   groups);
  Window window = window_for(kOp, inputs, taps, options, spatial_shape(kOp, "gy", gy));
  const Dims shape = Dims{gy.shape()[1], x.shape()[1] / groups} + window.taps;
  return run(kOp, Pass::kFilter, std::move(window), x, gy, shape, std::nullopt, options);
}

int64_t workspace_limit(int device) {
  const DeviceInfo& info = devices().at(device);
  const auto most = static_cast<int64_t>(std::min(info.memory / 4, info.max_allocation / 2));
  const int64_t setting = workspace_setting;
  return setting == kUnset ? std::min(kDefaultWorkspace, most / 2) : std::min(setting, most);
}

void set_workspace_limit(std::optional<int64_t> bytes) {
  if (bytes && *bytes < 0)
    fail<ValueError>("set_workspace_limit: {} bytes is less than none", *bytes);
  workspace_setting = bytes.value_or(kUnset);
}

Plans plans_for(const Convolution& convolution) {
  Plans plans;
  for (const auto plan : {plan_implicit, plan_shares, plan_winograd, plan_direct})
    plan(convolution, plans);
  return plans;
}

double launch_seconds(double seconds, int device) {
  const engine::Tuning& tuning = engine::tuning_of(device);
  const double host = 1.5 * tuning.launch_seconds;
  return tuning.loops_in_runs ? host + seconds
                              : std::max(host, seconds + tuning.launch_seconds / 2);
}

}  // namespace clarray::nn
