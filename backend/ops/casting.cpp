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
  if (from.is_weak() &&
      (is_integer(from.dtype()) ? to != Dtype::kBool : kind_of(from.dtype()) <= kind_of(to)))
    return;
  check_cast(op, from.dtype(), to, casting);
}

void check_real(std::string_view op, Dtype dtype) {
  if (!is_complex(dtype)) return;
  fail<TypeError>("{} does not take {}; use the real and imaginary parts", op, name_of(dtype));
}

void check_mask(std::string_view op, const std::optional<Array>& mask) {
  if (!mask || mask->dtype() == Dtype::kBool) return;
  fail<TypeError>("{}: `where` must be bool, not {}", op, name_of(mask->dtype()));
}

void check_number(std::string_view op, std::string_view name, const std::optional<Operand>& value) {
  if (!value || value->array() == nullptr || value->array()->ndim() == 0) return;
  fail<ValueError>("{}: `{}` must be one number, not an array of shape {}", op, name,
                   to_string(value->array()->shape()));
}

void check_keeps_parts(std::string_view op, Dtype terms, Dtype total) {
  if (!is_complex(terms) || is_complex(total)) return;
  fail<TypeError>("{}: a total in {} would drop the imaginary parts", op, name_of(total));
}

Array deliver(std::string_view op, const Array& result, const std::optional<Array>& out,
              Casting casting) {
  if (!out) return result;
  if (out->shape() != result.shape()) refuse_output(op, result.shape(), *out);
  check_cast(op, result.dtype(), out->dtype(), casting);
  engine::copy(op, *out, result);
  return *out;
}

}  // namespace clarray::ops
