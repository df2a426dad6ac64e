// Which dtypes a ufunc computes in.
#include "clarray/promotion.h"
#include "ops/casting.h"
#include "ops/ufunc_code.h"
#include "runtime/fail.h"

namespace clarray {
namespace {

Dtype result_dtype(const Ufunc& ufunc, Dtype computed) {
  if (ufunc.rule >= Ufunc::kPredicate) return Dtype::kBool;
  if (ufunc.rule == Ufunc::kCount) return Dtype::kUInt8;
  return ufunc.rule == Ufunc::kMagnitude ? real_dtype(computed) : computed;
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
  if (ufunc.rule == Ufunc::kScaling) {
    const Dtype first = operands[0].dtype();
    if (is_inexact(first) && !operands[0].is_weak()) return first;
    return std::min(float_holding(first),
                    is_complex(first) ? first : default_float(device_of(operands)));
  }
  const Dtype promoted = result_type(operands);
  if (ufunc.rule == Ufunc::kWide)
    return promote_types(is_inexact(promoted) ? promoted : Dtype::kFloat16,
                         default_float(device_of(operands)));
  if (ufunc.rule == Ufunc::kSpecial) {
    return std::max(is_inexact(promoted) ? promoted : float_for(operands, promoted),
                    Dtype::kFloat32);
  }
  if (ops::ufunc_code(ufunc, promoted) != Ufunc::kNext) return promoted;
  if (ufunc.rule == Ufunc::kDivision) return default_float(device_of(operands));
  return ufunc.integer_code != Ufunc::kNext ? Dtype::kInt8 : float_for(operands, promoted);
}

[[noreturn]] void refuse_operands(const Ufunc& ufunc, Dtype dtype,
                                  const std::vector<Operand>& operands) {
  std::string given;
  for (const Operand& operand : operands) {
    given.append(given.empty() ? "" : ", ").append(name_of(operand.dtype()));
  }
  fail<TypeError>("{} is not defined in {}, for operands ({}); use astype", ufunc.name,
                  name_of(dtype), given);
}

}  // namespace

std::optional<UfuncLoop> Ufunc::loop_in(Dtype dtype) const {
  const std::string_view code = ops::ufunc_code(*this, dtype);
  if (code == kRefuse || code == kNext) return std::nullopt;
  return UfuncLoop{{dtype, rule == kScaling ? Dtype::kInt64 : dtype, dtype},
                   {result_dtype(*this, dtype), rule == kSplit ? Dtype::kInt32 : dtype}};
}

UfuncLoop Ufunc::loop_for(const std::vector<Operand>& operands, const UfuncOptions& options) const {
  if (operands.size() != static_cast<size_t>(arity)) {
    fail<TypeError>("{} takes {} operands, not {}", name, arity, operands.size());
  }
  const bool forced = options.dtype && rule < kCount;
  Dtype dtype = forced ? *options.dtype : promoted_dtype(*this, operands);
  if (forced && rule == kMagnitude && is_complex(operands[0].dtype())) {
    dtype = complex_holding(dtype);
  }
  if (options.dtype && result_dtype(*this, dtype) != *options.dtype) {
    fail<TypeError>("{}: the result is {}, not {}, for an operand of {}", name,
                    name_of(result_dtype(*this, dtype)), name_of(*options.dtype),
                    name_of(operands[0].dtype()));
  }
  const std::optional<UfuncLoop> loop = loop_in(dtype);
  if (!loop) refuse_operands(*this, dtype, operands);
  if (rule == kScaling) ops::check_cast(name, operands[1], Dtype::kInt64, Casting::kSafe);
  if (rule != kLogical && (forced || options.casting <= Casting::kSafe)) {
    for (int n = 0; n < arity; ++n) {
      ops::check_cast(name, operands[n], loop->inputs[n], options.casting);
    }
  }
  return *loop;
}

}  // namespace clarray
