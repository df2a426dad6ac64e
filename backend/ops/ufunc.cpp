#include "clarray/ufunc.h"

#include "clarray/promotion.h"
#include "dialect/spelling.h"
#include "ops/builtin.h"
#include "ops/casting.h"
#include "runtime/fail.h"
#include "runtime/kernel_files.h"

namespace clarray {
namespace {

using ops::Passing;

std::string_view code_for(const Ufunc& ufunc, Dtype dtype) {
  if (dtype == Dtype::kBool) return ufunc.bool_code;
  return is_float(dtype) ? ufunc.float_code : ufunc.integer_code;
}

bool returns_bool(const Ufunc& ufunc) {
  return ufunc.rule != Ufunc::kSame && ufunc.rule != Ufunc::kDivision;
}

// The narrowest float that holds each operand, as in sqrt(int8) being float16.
Dtype float_for(const std::vector<Operand>& operands, Dtype promoted) {
  std::optional<Dtype> result;
  for (const Operand& operand : operands) {
    if (operand.is_weak() || operand.dtype() == Dtype::kBool) continue;
    result = promote_types(result.value_or(Dtype::kFloat16), operand.dtype());
  }
  return std::min(result.value_or(float_holding(promoted)), default_float(device_of(operands)));
}

Dtype promoted_dtype(const Ufunc& ufunc, const std::vector<Operand>& operands) {
  if (ufunc.rule == Ufunc::kLogical) return Dtype::kBool;
  const Dtype promoted = result_type(operands);
  if (code_for(ufunc, promoted) != Ufunc::kNext) return promoted;
  if (ufunc.rule == Ufunc::kDivision) return default_float(device_of(operands));
  return ufunc.integer_code != Ufunc::kNext ? Dtype::kInt8 : float_for(operands, promoted);
}

Dtype compute_dtype(const Ufunc& ufunc, const std::vector<Operand>& operands,
                    const UfuncOptions& options) {
  const bool forced = options.dtype && !returns_bool(ufunc);
  if (options.dtype && !forced && *options.dtype != Dtype::kBool) {
    fail<TypeError>("{}: the result is bool, not {}", ufunc.name, name_of(*options.dtype));
  }
  const Dtype dtype = forced ? *options.dtype : promoted_dtype(ufunc, operands);
  const std::string_view code = code_for(ufunc, dtype);
  if (code == Ufunc::kRefuse || code == Ufunc::kNext) {
    std::string given;
    for (const Operand& operand : operands) {
      given.append(given.empty() ? "" : ", ").append(name_of(operand.dtype()));
    }
    fail<TypeError>("{} is not defined in {}, for operands ({}); use astype", ufunc.name,
                    name_of(dtype), given);
  }
  if (ufunc.rule != Ufunc::kLogical && (forced || options.casting <= Casting::kSafe)) {
    for (const Operand& operand : operands) {
      ops::check_cast(ufunc.name, operand, dtype, options.casting);
    }
  }
  return dtype;
}

std::string result_of(std::string_view code, Dtype dtype) {
  if (dtype == Dtype::kBool) return dialect::cast(code, Dtype::kInt32, dtype);
  return fmt::format("(T)({})", code);
}

const engine::BodyPtr& body_for(const Ufunc& ufunc, Dtype dtype, Dtype result) {
  return ops::builtin_body(ops::typed_name(ufunc.name, dtype), [&] {
    dialect::Body body;
    if (!ufunc.helper_file.empty()) {
      body.source = runtime::kernel_file(fmt::format("elementwise/{}", ufunc.helper_file));
    }
    body.source += "void NAME(";
    for (int n = 0; n < ufunc.arity; ++n) {
      body.source += fmt::format("T {}, ", "abc"[n]);
      body.parameters.push_back({dtype, Passing::kInput});
    }
    const std::string_view code = code_for(ufunc, dtype);
    body.source += fmt::format("{}* y, const clarray_site* site) {{ *y = {}; }}",
                               dialect::value_type(result), result_of(code, result));
    body.parameters.push_back({result, Passing::kOutput});
    body.may_fault = code.find("site") != std::string_view::npos;
    return ops::Recipe{dtype, body};
  });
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
    return body_for(ufunc, Dtype::kInt8, Dtype::kBool);
  }
  return body_for(ufunc, dtype, Dtype::kBool);
}

Array output_for(std::string_view op, const std::vector<Operand>& operands, Dtype dtype,
                 const UfuncOptions& options) {
  const Dims shape = broadcast_shape(op, operands);
  if (!options.out) return {shape, dtype, device_of(operands)};
  if (!broadcasts_to(shape, options.out->shape())) refuse_output(op, shape, *options.out);
  ops::check_cast(op, dtype, options.out->dtype(), options.casting);
  return *options.out;
}

}  // namespace

Array Ufunc::apply(std::vector<Operand> operands, const UfuncOptions& options) const {
  if (operands.size() != static_cast<size_t>(arity)) {
    fail<TypeError>("{} takes {} operands, not {}", name, arity, operands.size());
  }
  const Dtype dtype = compute_dtype(*this, operands, options);
  const Dtype result = returns_bool(*this) ? Dtype::kBool : dtype;
  Array out = output_for(name, operands, result, options);
  if (this == &power && kind_of(dtype) == Kind::kSigned && out.size() > 0 &&
      operands[1].scalar() != nullptr && operands[1].scalar()->to_double() < 0) {
    fail<ValueError>("power: integers to negative integer powers are not allowed: exponent {}",
                     to_string(*operands[1].scalar()));
  }
  const engine::BodyPtr& body =
      rule == kComparison ? comparison_body(*this, operands) : body_for(*this, dtype, result);
  operands.emplace_back(out);
  engine::submit(name, {body, out.shape(), std::move(operands)});
  return out;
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
    return ops::Recipe{dtype, select};
  });
  Array out = output_for("where", {condition, a, b}, dtype, {});
  engine::submit("where", {body, out.shape(), {condition, a, b, out}});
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
