#include "clarray/user_kernel.h"

#include <atomic>
#include <mutex>
#include <set>
#include <unordered_map>

#include "clarray/promotion.h"
#include "dialect/translate.h"
#include "engine/capture/recording.h"
#include "engine/command.h"
#include "ops/reduction.h"
#include "runtime/discovery.h"
#include "runtime/fail.h"

namespace clarray {
namespace {

using dialect::Passing;
using Placeholders = std::map<char, Dtype>;

// A kernel's parameter lists: binds a call's arguments to them, and keeps a body for each binding.
class Signature {
 public:
  Signature(std::string name, std::string_view in_params, std::string_view out_params,
            Passing scalar_passing)
      : name_(std::move(name)),
        parameters_(dialect::parse_declarations(in_params)),
        inputs_(parameters_.size()),
        scalar_passing_(scalar_passing) {
    // It opens every message, which `what()` would then cut short.
    if (name_.find('\0') != name_.npos) fail<ValueError>("a kernel's name cannot hold a NUL");
    for (const dialect::Declaration& output : dialect::parse_declarations(out_params)) {
      parameters_.push_back(output);
    }
    std::set<std::string_view> names;
    for (const dialect::Declaration& parameter : parameters_) {
      if (!names.insert(parameter.name).second) {
        fail<ValueError>("{}: two parameters are named '{}'", name_, parameter.name);
      }
    }
  }

  const std::string& name() const { return name_; }
  size_t inputs() const { return inputs_; }
  size_t outputs() const { return parameters_.size() - inputs_; }
  bool is_raw(size_t n) const { return parameters_[n].raw; }

  bool declares(std::string_view name) const {
    return std::any_of(
        parameters_.begin(), parameters_.end(),
        [&](const dialect::Declaration& parameter) { return parameter.name == name; });
  }

  // Checks the arguments, and finds the dtype of each placeholder. Arrays fix them; scalars adapt.
  Placeholders bind(const std::vector<Operand>& arguments) const {
    if (arguments.size() != inputs_ && arguments.size() != parameters_.size()) {
      fail<TypeError>("{} takes {} argument(s), or {} with its outputs, not {}", name_, inputs_,
                      parameters_.size(), arguments.size());
    }
    Placeholders placeholders;
    for (size_t n = 0; n < arguments.size(); ++n) {
      const dialect::Declaration& parameter = parameters_[n];
      const Dtype given = arguments[n].dtype();
      if (arguments[n].array() == nullptr) {
        if (n < inputs_) continue;
        fail<TypeError>("{}: the output '{}' must be an array", name_, parameter.name);
      }
      const Dtype wanted = parameter.dtype
                               ? *parameter.dtype
                               : placeholders.emplace(parameter.placeholder, given).first->second;
      if (given != wanted) {
        fail<TypeError>("{}: '{}' must be {}, not {}", name_, parameter.name, name_of(wanted),
                        name_of(given));
      }
    }
    for (size_t n = 0; n < parameters_.size(); ++n) {
      const dialect::Declaration& parameter = parameters_[n];
      if (parameter.dtype || placeholders.count(parameter.placeholder) != 0) continue;
      if (n >= arguments.size()) {
        fail<TypeError>("{}: nothing fixes the type {} of '{}'; pass the outputs", name_,
                        parameter.placeholder, parameter.name);
      }
      placeholders[parameter.placeholder] = result_type({arguments[n]});
    }
    return placeholders;
  }

  // The broadcast shape of those of the first `count` arguments that are arrays and not raw.
  std::optional<Dims> loop_shape(const std::vector<Operand>& arguments, size_t count) const {
    std::optional<Dims> shape;
    for (size_t n = 0; n < count; ++n) {
      const Array* array = arguments[n].array();
      if (array == nullptr || is_raw(n)) continue;
      shape = shape ? broadcast_shapes(name_, *shape, array->shape()) : array->shape();
    }
    return shape;
  }

  // Adds new outputs to the arguments if they have none, and returns the outputs.
  std::vector<Array> complete(std::vector<Operand>& arguments, const Placeholders& placeholders,
                              const Dims& shape, bool raw_has_shape) const {
    std::vector<Array> results;
    for (size_t n = inputs_; n < parameters_.size(); ++n) {
      if (n == arguments.size()) {
        if (is_raw(n) && !raw_has_shape) {
          fail<ValueError>("{}: the size of the raw output '{}' is undecided; pass it", name_,
                           parameters_[n].name);
        }
        arguments.emplace_back(Array(shape, dtype_of(n, placeholders), device_of(arguments)));
      }
      const Array& output = results.emplace_back(*arguments[n].array());
      if (!is_raw(n) && output.shape() != shape) {
        fail<ValueError>("{}: the output '{}' must have shape {}, not {}", name_,
                         parameters_[n].name, to_string(shape), to_string(output.shape()));
      }
    }
    return results;
  }

  template <typename Source>
  void submit(const Source& source, const Placeholders& placeholders, engine::KernelCommand command,
              bool needs_loop_shape = false) {
    std::optional<int> loop_ndim;
    if (needs_loop_shape) {
      loop_ndim = command.shape.size();
      command.operands.insert(command.operands.end(), command.shape.begin(), command.shape.end());
    }
    Translation& translation = translate(source, command.operands, placeholders, loop_ndim);
    const bool has_elements = command.shape.product() > 0;
    command.body = translation.body;
    command.is_untried = !translation.has_run;
    engine::submit(name_, std::move(command));
    if (has_elements && !translation.has_run && !engine::is_recording()) translation.has_run = true;
  }

 private:
  struct Translation {
    engine::BodyPtr body;
    std::atomic<bool> has_run{false};
  };

  template <typename Source>
  Translation& translate(const Source& source, const std::vector<Operand>& arguments,
                         const Placeholders& placeholders, std::optional<int> loop_ndim) {
    const int device = device_of(arguments);
    const bool has_fp64 = runtime::device_info(device).fp64;
    std::vector<dialect::Argument> bound(arguments.size());
    std::string key(1, static_cast<char>(has_fp64));
    for (size_t n = 0; n < arguments.size(); ++n) {
      dialect::Argument& argument = bound[n];
      argument.parameter = {dtype_of(n, placeholders), passing_of(n, arguments[n])};
      if (dialect::is_raw(argument.parameter.passing)) {
        argument.ndim = arguments[n].array()->ndim();
        argument.c_contiguous = arguments[n].array()->is_c_contiguous();
      }
      key += {static_cast<char>(argument.parameter.dtype),
              static_cast<char>(argument.parameter.passing), static_cast<char>(argument.ndim),
              static_cast<char>(argument.c_contiguous)};
    }
    const std::lock_guard lock(mutex_);
    Translation& translation = translations_[key];
    if (!translation.body) {
      for (size_t n = 0; n < bound.size(); ++n) {
        engine::check_precision(name_, bound[n].parameter.dtype, device);
        bound[n].name = n < parameters_.size() ? parameters_[n].name : fmt::format("_ind {}", n);
      }
      translation.body = std::make_shared<dialect::Body>(
          dialect::translate(source, {name_, std::move(bound), placeholders, has_fp64, loop_ndim}));
    }
    return translation;
  }

  Dtype dtype_of(size_t n, const Placeholders& placeholders) const {
    if (n >= parameters_.size()) return Dtype::kInt64;  // a length of the loop's shape
    const dialect::Declaration& parameter = parameters_[n];
    return parameter.dtype ? *parameter.dtype : placeholders.at(parameter.placeholder);
  }

  // As in CuPy, a scalar is a scalar even where the parameter says `raw`.
  Passing passing_of(size_t n, const Operand& argument) const {
    if (argument.array() == nullptr) return scalar_passing_;
    if (n < inputs_) return is_raw(n) ? Passing::kRawInput : Passing::kInput;
    return is_raw(n) ? Passing::kRawOutput : Passing::kInOut;
  }

  std::string name_;
  std::vector<dialect::Declaration> parameters_;  // the inputs, then the outputs
  size_t inputs_;
  Passing scalar_passing_;
  std::mutex mutex_;
  std::unordered_map<std::string, Translation> translations_;
};

}  // namespace

struct ElementwiseKernel::State {
  explicit State(const Definition& d)
      : signature(d.name, d.in_params, d.out_params, Passing::kInput),
        source{d.operation, d.preamble, d.loop_prep, d.after_loop,
               dialect::parse_options(d.options)},
        needs_loop_shape(dialect::may_need_loop_shape(source)) {}

  Signature signature;
  dialect::ElementwiseSource source;
  bool needs_loop_shape;
};

ElementwiseKernel::ElementwiseKernel(const Definition& definition)
    : state_(std::make_shared<State>(definition)) {
  if (state_->signature.declares("i")) {
    fail<ValueError>("{}: 'i' is the element's index, and cannot name a parameter",
                     definition.name);
  }
}

size_t ElementwiseKernel::input_count() const { return state_->signature.inputs(); }
size_t ElementwiseKernel::output_count() const { return state_->signature.outputs(); }

std::vector<Array> ElementwiseKernel::operator()(std::vector<Operand> arguments,
                                                 std::optional<int64_t> size) const {
  Signature& signature = state_->signature;
  const Placeholders placeholders = signature.bind(arguments);
  std::optional<Dims> shape = signature.loop_shape(arguments, arguments.size());
  if (shape && size) {
    fail<ValueError>("{}: `size` is only for calls whose arrays are all raw; these have shape {}",
                     signature.name(), to_string(*shape));
  }
  if (!shape && !size) {
    fail<ValueError>("{}: every argument is raw or a scalar, so the call needs `size`",
                     signature.name());
  }
  if (size && *size < 0) fail<ValueError>("{}: `size` is negative: {}", signature.name(), *size);
  if (size) shape = Dims{checked_size({*size}, Dtype::kBool)};
  std::vector<Array> outputs =
      signature.complete(arguments, placeholders, *shape, size.has_value());
  signature.submit(state_->source, placeholders, {nullptr, *shape, std::move(arguments)},
                   state_->needs_loop_shape);
  return outputs;
}

struct ReductionKernel::State {
  explicit State(const Definition& d)
      : signature(d.name, d.in_params, d.out_params, Passing::kUniform),
        source{d.map_expr,
               d.reduce_expr,
               d.post_map_expr,
               d.identity,
               d.preamble,
               d.reduce_type,
               dialect::parse_options(d.options)} {}

  Signature signature;
  dialect::ReductionSource source;
};

ReductionKernel::ReductionKernel(const Definition& definition)
    : state_(std::make_shared<State>(definition)) {
  if (output_count() == 0) fail<ValueError>("{}: a reduction needs an output", definition.name);
}

size_t ReductionKernel::input_count() const { return state_->signature.inputs(); }
size_t ReductionKernel::output_count() const { return state_->signature.outputs(); }

std::vector<Array> ReductionKernel::operator()(std::vector<Operand> arguments,
                                               const std::optional<Dims>& axes,
                                               bool keepdims) const {
  Signature& signature = state_->signature;
  const Placeholders placeholders = signature.bind(arguments);
  const std::optional<Dims> shape = signature.loop_shape(arguments, signature.inputs());
  if (!shape) fail<ValueError>("{}: needs an input array that is not raw", signature.name());
  const ops::ReducedAxes reduced(signature.name(), *shape, axes, keepdims);
  if (state_->source.identity.empty()) reduced.require_terms();
  std::vector<Array> outputs =
      signature.complete(arguments, placeholders, reduced.result_shape(), false);
  for (size_t n = signature.inputs(); n < arguments.size(); ++n) {
    if (!signature.is_raw(n)) arguments[n] = reduced.aligned(*arguments[n].array());
  }
  signature.submit(state_->source, placeholders,
                   {nullptr, *shape, std::move(arguments), reduced.set()});
  return outputs;
}

}  // namespace clarray
