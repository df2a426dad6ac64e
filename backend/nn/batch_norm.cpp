#include "clarray/nn/batch_norm.h"

#include "clarray/views.h"
#include "nn/checks.h"
#include "nn/float_body.h"
#include "runtime/fail.h"
#include "runtime/kernel_files.h"

namespace clarray::nn {
namespace {

Dims default_axes(const Array& x, const Array& gamma) {
  return Dims{0} + Dims::range(gamma.ndim() + 1, x.ndim());
}

// One call's images, and the shape of all that has an element for each channel.
class Batch {
 public:
  Batch(std::string_view op, const Array& x, const Array& gamma, const std::optional<Dims>& axes)
      : op_(op), x_(x), gamma_(gamma) {
    require_float(op, "x", x);
    require_float(op, "gamma", gamma);
    axes_ = normalize_axes(op, axes ? *axes : default_axes(x, gamma), x.ndim());
    reduced_ = to_set(axes_);
    aligned_shape_ = x.shape();
    for (const int64_t axis : axes_) aligned_shape_[axis] = 1;
    const Dims channels = without(x.shape(), reduced_);
    if (gamma.shape() != channels && gamma.shape() != aligned_shape_) {
      fail<ValueError>("{}: for x of shape {} and axes {}, gamma must have shape {} or {}, not {}",
                       op, to_string(x.shape()), to_string(axes_), to_string(channels),
                       to_string(aligned_shape_), to_string(gamma.shape()));
    }
  }

  Dtype computed() const { return ops::widened(promote_types(x_.dtype(), gamma_.dtype())); }
  double terms() const { return static_cast<double>(without(x_.shape(), ~reduced_).product()); }

  // A view of a parameter that broadcasts to the images.
  Array aligned(std::string_view name, const Array& parameter) const {
    require_float(op_, name, parameter);
    require(op_, name, parameter, gamma_.shape(), parameter.dtype());
    return parameter.ndim() == x_.ndim() ? parameter : expand_dims(parameter, axes_);
  }

  Array new_images() const { return {x_.shape(), x_.dtype(), x_.device()}; }
  Array new_parameter(Dtype dtype) const { return {gamma_.shape(), dtype, x_.device()}; }
  Array new_aligned() const { return {aligned_shape_, computed(), x_.device()}; }
  BatchNormGradients new_gradients() const {
    return {new_images(), new_parameter(gamma_.dtype()), new_parameter(gamma_.dtype())};
  }

  void reduce(const engine::BodyPtr& body, std::vector<Operand> operands) const {
    engine::submit(op_, {body, x_.shape(), std::move(operands), reduced_});
  }

  void map(std::initializer_list<std::string_view> names, std::string_view formula,
           std::vector<Operand> operands, bool is_worth_recomputing = false) const {
    engine::KernelCommand command{formula_body(op_, computed(), names, formula), x_.shape(),
                                  std::move(operands)};
    command.is_worth_recomputing = is_worth_recomputing;
    engine::submit(op_, std::move(command));
  }

 private:
  std::string_view op_;
  const Array &x_, &gamma_;
  Dims axes_, aligned_shape_;
  AxisSet reduced_;
};

void require_eps(std::string_view op, double eps) {
  if (!(eps >= 0)) fail<ValueError>("{}: eps must be 0 or more, not {}", op, eps);
}

const engine::BodyPtr& statistics_body(Dtype dtype, bool runs) {
  const std::string_view name = runs ? "running_batch_statistics" : "batch_statistics";
  return ops::builtin_body(ops::typed_name(name, dtype), [&] {
    return float_recipe(
        dtype, runs ? Signature{1, 4, 4, 2, 2} : Signature{1, 1, 4, 0, 2},
        runtime::kernel_file("nn/batch_statistics.cl"),
        {{"RUNS", ops::flag(runs)},
         {"UNIFORMS", runs ? "T eps, T decay, T mean_share, T var_share" : "T eps"}},
        ops::moments(dtype));
  });
}

const engine::BodyPtr& sums_body(Dtype dtype, bool fixed) {
  return ops::builtin_body(ops::typed_name(fixed ? "fixed_batch_sums" : "batch_sums", dtype), [&] {
    return float_recipe(dtype, {4, 0, fixed ? 2 : 4}, runtime::kernel_file("nn/batch_sums.cl"),
                        {{"FIXED", ops::flag(fixed)}},
                        ops::reduction_of(dtype, {"gy", "products", "x_hat"}));
  });
}

// Whether a batch changes the running statistics. Those that it does not may be any arrays.
bool changes(const RunningStatistics& running) {
  if (!(running.decay >= 0 && running.decay <= 1)) {
    fail<ValueError>("batch_norm: decay must be from 0 to 1, not {}", running.decay);
  }
  if (running.decay == 1) return false;
  if (running.mean.size() > 0 && running.mean.address() == running.var.address()) {
    fail<ValueError>("batch_norm: the running mean and variance must be arrays of their own");
  }
  return true;
}

}  // namespace

BatchNormResult batch_norm(const Array& x, const Array& gamma, const Array& beta,
                           const std::optional<RunningStatistics>& running,
                           const BatchNormOptions& options) {
  const Batch batch("batch_norm", x, gamma, options.axes);
  require_eps("batch_norm", options.eps);
  const Dtype dtype = batch.computed();
  BatchNormResult result{batch.new_images(), batch.new_parameter(dtype),
                         batch.new_parameter(dtype)};
  const Array mean = batch.aligned("mean", result.mean);
  const Array scale = batch.new_aligned(), shift = batch.new_aligned();
  const bool runs = running && changes(*running) && x.size() > 0;

  std::vector<Operand> operands = {x, options.eps};
  const auto add = [&](std::initializer_list<Operand> more) {
    operands.insert(operands.end(), more);
  };
  if (runs) {
    const double share = 1 - running->decay, terms = batch.terms();
    add({running->decay, share, share * terms / std::max(terms - 1, 1.0)});
  }
  add({mean, batch.aligned("inv_std", result.inv_std), scale, shift});
  if (runs)
    add({batch.aligned("running_mean", running->mean), batch.aligned("running_var", running->var)});
  add({batch.aligned("gamma", gamma), batch.aligned("beta", beta)});
  batch.reduce(statistics_body(dtype, runs), std::move(operands));

  // This reads no parameter, so it stays valid when an optimiser updates them.
  batch.map({"x", "mean", "scale", "shift"}, "(x - mean) * scale + shift",
            {x, mean, scale, shift, result.y}, true);
  return result;
}

BatchNormGradients batch_norm_gradient(const Array& x, const Array& gamma, const Array& gy,
                                       const Array& mean, const Array& inv_std,
                                       const std::optional<Dims>& axes) {
  const Batch batch("batch_norm_gradient", x, gamma, axes);
  require("batch_norm_gradient", "gy", gy, x.shape(), x.dtype());
  BatchNormGradients result = batch.new_gradients();
  const Array centre = batch.aligned("mean", mean), scale = batch.aligned("inv_std", inv_std);
  const Array slope = batch.new_aligned(), intercept = batch.new_aligned();
  batch.reduce(sums_body(batch.computed(), false),
               {x, gy, centre, scale, batch.aligned("ggamma", result.gamma),
                batch.aligned("gbeta", result.beta), slope, intercept});
  batch.map({"x", "gy", "mean", "inv_std", "gamma", "slope", "intercept"},
            "(gy - ((x - mean) * inv_std * slope + intercept)) * (inv_std * gamma)",
            {x, gy, centre, scale, batch.aligned("gamma", gamma), slope, intercept, result.x});
  return result;
}

Array fixed_batch_norm(const Array& x, const Array& gamma, const Array& beta, const Array& mean,
                       const Array& var, const BatchNormOptions& options) {
  const Batch batch("fixed_batch_norm", x, gamma, options.axes);
  require_eps("fixed_batch_norm", options.eps);
  Array y = batch.new_images();
  batch.map({"x", "mean", "var", "eps", "gamma", "beta"},
            "(x - mean) * (rsqrt(var + eps) * gamma) + beta",
            {x, batch.aligned("mean", mean), batch.aligned("var", var), options.eps,
             batch.aligned("gamma", gamma), batch.aligned("beta", beta), y});
  return y;
}

BatchNormGradients fixed_batch_norm_gradient(const Array& x, const Array& gamma, const Array& gy,
                                             const Array& mean, const Array& var,
                                             const BatchNormOptions& options) {
  constexpr std::string_view kOp = "fixed_batch_norm_gradient";
  const Batch batch(kOp, x, gamma, options.axes);
  require_eps(kOp, options.eps);
  require(kOp, "gy", gy, x.shape(), x.dtype());
  BatchNormGradients result = batch.new_gradients();
  const Array inv_std = batch.new_aligned();
  engine::submit(kOp,
                 {formula_body("inv_std", batch.computed(), {"var", "eps"}, "rsqrt(var + eps)"),
                  inv_std.shape(),
                  {batch.aligned("var", var), options.eps, inv_std}});
  batch.map({"gy", "inv_std", "gamma"}, "gy * (inv_std * gamma)",
            {gy, inv_std, batch.aligned("gamma", gamma), result.x});
  batch.reduce(sums_body(batch.computed(), true),
               {x, gy, batch.aligned("mean", mean), inv_std, batch.aligned("ggamma", result.gamma),
                batch.aligned("gbeta", result.beta)});
  return result;
}

}  // namespace clarray::nn
