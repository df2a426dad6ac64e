#include "clarray/promotion.h"

#include "array/shape.h"
#include "runtime/discovery.h"

namespace clarray {

Dtype default_float(int device) {
  return runtime::device_info(device).fp64 ? Dtype::kFloat64 : Dtype::kFloat32;
}

Dtype result_type(const std::vector<Operand>& operands) {
  // Promotion is not associative: int8 and uint8 each fit float16, and their int16 does not.
  // So if there is a float, the rest meet it one at a time.
  Dtype strong = Dtype::kBool;
  Dtype floats = Dtype::kFloat16;
  bool weak_integer = false;
  bool weak_float = false;
  bool strong_float = false;
  bool given_float64 = false;
  for (const Operand& operand : operands) {
    const Dtype dtype = operand.dtype();
    if (operand.is_weak()) {
      (is_float(dtype) ? weak_float : weak_integer) = true;
    } else {
      strong = promote_types(strong, dtype);
      floats = promote_types(floats, dtype);
      strong_float = strong_float || is_float(dtype);
      given_float64 = given_float64 || dtype == Dtype::kFloat64;
    }
  }
  // Where only integers lead to float64, nobody asked for it, and the default float serves.
  if (strong_float)
    return given_float64 || floats != Dtype::kFloat64 ? floats : default_float(device_of(operands));
  if (weak_float) return default_float(device_of(operands));
  return weak_integer && strong == Dtype::kBool ? Dtype::kInt64 : strong;
}

}  // namespace clarray
