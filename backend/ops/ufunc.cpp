#include "clarray/ufunc.h"

#include "clarray/complex.h"
#include "clarray/promotion.h"
#include "ops/casting.h"
#include "ops/masks.h"
#include "ops/ufunc_code.h"
#include "runtime/fail.h"

namespace clarray {
namespace {

using ops::Passing;

const engine::BodyPtr& body_for(const Ufunc& ufunc, const UfuncLoop& loop) {
  return ops::builtin_body(ops::typed_name(ufunc.name, loop.inputs[0]),
                           [&] { return ops::ufunc_map(ufunc, loop); });
}

// Compares a signed integer with a uint64, which no dtype holds both of.
const engine::BodyPtr& mixed_comparison_body(const Ufunc& ufunc, bool signed_first) {
  return ops::builtin_body(fmt::format("{}_mixed{:d}", ufunc.name, signed_first), [&] {
    const Dtype first = signed_first ? Dtype::kInt64 : Dtype::kUInt64;
    const Dtype second = signed_first ? Dtype::kUInt64 : Dtype::kInt64;
    dialect::Body body;
    body.source = fmt::format(
        "void NAME({} p, {} q, uchar* y, const clarray_site* site) {{\n"
        "  const ulong a = p < 0 ? 0 : q < 0 ? 1 : p, b = q < 0 ? 0 : p < 0 ? 1 : q;\n"
        "  *y = {};\n"
        "}}",
        dialect::value_type(first), dialect::value_type(second), ufunc.integer_code);
    body.parameters = {
        {first, Passing::kInput}, {second, Passing::kInput}, {Dtype::kBool, Passing::kOutput}};
    return ops::Recipe{Dtype::kUInt64, body};
  });
}

bool is_weak_beyond(const Operand& operand, Dtype dtype) {
  return operand.is_weak() && is_integer(dtype) && is_integer(operand.dtype()) &&
         !operand.scalar()->fits(dtype);
}

// Integers compare exactly, even where promotion would overflow or go through a float.
const engine::BodyPtr& comparison_body(const Ufunc& ufunc, std::vector<Operand>& operands) {
  const Dtype dtype = result_type(operands);
  if (is_float(dtype) && is_integer(operands[0].dtype()) && is_integer(operands[1].dtype())) {
    return mixed_comparison_body(ufunc, operands[1].dtype() == Dtype::kUInt64);
  }
  for (const int n : {0, 1}) {
    if (!is_weak_beyond(operands[n], dtype)) continue;
    // The scalar is above or below every element, so its sign against zero gives the answer.
    const double other =
        is_weak_beyond(operands[1 - n], dtype) ? operands[1 - n].scalar()->to_double() : 0;
    const double value = operands[n].scalar()->to_double();
    operands[n] = static_cast<int>(value > other) - static_cast<int>(value < other);
    operands[1 - n] = 0;
    return body_for(ufunc, *ufunc.loop_in(Dtype::kInt8));
  }
  return body_for(ufunc, *ufunc.loop_in(dtype));
}

// What the operands, the mask and the outputs broadcast to. No output may be smaller.
Dims shape_of_call(std::string_view op, const std::vector<Operand>& operands,
                   const UfuncOptions& options) {
  Dims shape = broadcast_shape(op, operands);
  if (options.where) shape = broadcast_shapes(op, shape, options.where->shape());
  const std::optional<Array>& out = options.out ? options.out : options.second_out;
  if (!out) return shape;
  if (!broadcasts_to(shape, out->shape())) refuse_output(op, shape, *out);
  if (options.second_out && options.second_out->shape() != out->shape()) {
    refuse_output(op, out->shape(), *options.second_out);
  }
  return out->shape();
}

// One call: checks it on construction, and `run` makes the results.
class Call {
 public:
  Call(const Ufunc& ufunc, int result_count, std::vector<Operand> operands,
       const UfuncOptions& options)
      : ufunc_(ufunc),
        options_(options),
        loop_(ufunc.loop_for(operands, options)),
        shape_(shape_of_call(ufunc.name, operands, options)),
        device_(device_of(operands)),
        operands_(std::move(operands)) {
    if (result_count != ufunc.result_count() || (result_count == 1 && options.second_out)) {
      fail<TypeError>("{} has {} result(s)", ufunc.name, ufunc.result_count());
    }
    ops::check_mask(ufunc.name, options.where);
    if (options.casting == Casting::kUnsafe) drop_imaginary_parts();
    if (&ufunc == &power && kind_of(loop_.inputs[0]) == Kind::kSigned) guard_exponent();
  }

  // Where the kernel writes result `n`. With a mask, that is a temporary, which fusion removes.
  Array target(int n, const std::optional<Array>& out) const {
    if (!out) return {shape_, loop_.outputs[n], device_};
    ops::check_cast(ufunc_.name, loop_.outputs[n], out->dtype(), options_.casting);
    return options_.where ? Array(shape_, out->dtype(), out->device()) : *out;
  }

  template <typename... Targets>
  void run(const Targets&... targets) {
    const engine::BodyPtr& body = ufunc_.rule == Ufunc::kComparison
                                      ? comparison_body(ufunc_, operands_)
                                      : body_for(ufunc_, loop_);
    (operands_.emplace_back(targets), ...);
    engine::submit(ufunc_.name, {body, shape_, std::move(operands_)});
  }

  Array result(Array target, const std::optional<Array>& out) const {
    if (!options_.where) return target;
    if (!out) return where(*options_.where, target, false);
    ops::fill_where(ufunc_.name, *out, *options_.where, target);
    return *out;
  }

 private:
  void drop_imaginary_parts() {
    if (is_complex(loop_.inputs[0]) || loop_.inputs[0] == Dtype::kBool) return;
    for (Operand& operand : operands_) {
      if (operand.array() != nullptr) {
        operand = real(*operand.array());
      } else if (is_complex(operand.dtype())) {
        operand = Scalar(operand.scalar()->to_double()).to(real_dtype(operand.dtype()));
      }
    }
  }

  // An integer's exponent may be negative only where the mask leaves it out.
  void guard_exponent() {
    Operand& exponent = operands_[1];
    if (options_.where) {
      exponent = where(*options_.where, exponent, false);
    } else if (exponent.scalar() != nullptr && exponent.scalar()->to_double() < 0 &&
               shape_.product() > 0) {
      fail<ValueError>("power: integers to negative integer powers are not allowed: exponent {}",
                       to_string(*exponent.scalar()));
    }
  }

  const Ufunc& ufunc_;
  const UfuncOptions& options_;
  UfuncLoop loop_;
  Dims shape_;
  int device_;
  std::vector<Operand> operands_;
};

}  // namespace

Array Ufunc::apply(std::vector<Operand> operands, const UfuncOptions& options) const {
  Call call(*this, 1, std::move(operands), options);
  Array target = call.target(0, options.out);
  call.run(target);
  return call.result(std::move(target), options.out);
}

std::pair<Array, Array> Ufunc::apply_pair(std::vector<Operand> operands,
                                          const UfuncOptions& options) const {
  Call call(*this, 2, std::move(operands), options);
  const Array first = call.target(0, options.out), second = call.target(1, options.second_out);
  call.run(first, second);
  return {call.result(first, options.out), call.result(second, options.second_out)};
}

Array where(const Operand& condition, const Operand& a, const Operand& b) {
  const Dtype dtype = result_type({a, b});
  const engine::BodyPtr body = ops::builtin_body(ops::typed_name("where", dtype), [&] {
    dialect::Body select;
    select.source =
        "void NAME(uchar c, T a, T b, T* y, const clarray_site* site) { *y = c ? a : b; }";
    select.parameters = {{Dtype::kBool, Passing::kInput},
                         {dtype, Passing::kInput},
                         {dtype, Passing::kInput},
                         {dtype, Passing::kOutput}};
    select.takes_complex = true;
    return ops::Recipe{dtype, select};
  });
  std::vector<Operand> operands = {condition, a, b};
  Array out(broadcast_shape("where", operands), dtype, device_of(operands));
  operands.emplace_back(out);
  engine::submit("where", {body, out.shape(), std::move(operands)});
  return out;
}

Array clip(const Array& array, std::optional<Operand> low, std::optional<Operand> high,
           const UfuncOptions& options) {
  // A Python bound beyond the dtype's range clips nothing.
  const auto is_beyond = [&](const std::optional<Operand>& bound, int sign) {
    return bound && is_weak_beyond(*bound, array.dtype()) &&
           bound->scalar()->to_double() * sign > 0;
  };
  if (is_beyond(low, -1)) low.reset();
  if (is_beyond(high, 1)) high.reset();
  if (low && high) return clip_between.apply({array, *low, *high}, options);
  if (high) return minimum.apply({array, *high}, options);
  return maximum.apply({array, low.value_or(array)}, options);
}

}  // namespace clarray
