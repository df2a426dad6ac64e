#include "ops/casting.h"

#include "engine/command.h"
#include "runtime/fail.h"

namespace clarray::ops {

void check_cast(std::string_view op, Dtype from, Dtype to, Casting casting) {
  if (from == to || can_cast(from, to, casting)) return;
  constexpr std::string_view kRules[] = {"no", "safe", "same_kind", "unsafe"};
  fail<TypeError>("{}: cannot cast {} to {} under the rule '{}'; use astype", op, name_of(from),
                  name_of(to), kRules[static_cast<size_t>(casting)]);
}

void check_cast(std::string_view op, const Operand& from, Dtype to, Casting casting) {
  if (from.is_weak() && (is_float(to) || (is_integer(to) && is_integer(from.dtype())))) return;
  check_cast(op, from.dtype(), to, casting);
}

Array deliver(std::string_view op, const Array& result, const std::optional<Array>& out) {
  if (!out) return result;
  if (out->shape() != result.shape()) refuse_output(op, result.shape(), *out);
  check_cast(op, result.dtype(), out->dtype(), Casting::kSameKind);
  engine::copy(op, *out, result);
  return *out;
}

}  // namespace clarray::ops
