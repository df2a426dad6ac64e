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
  Kind weak = Kind::kBool;
  bool strong_float = false;
  bool given_float64 = false;
  for (const Operand& operand : operands) {
    const Dtype dtype = operand.dtype();
    if (operand.is_weak()) {
      weak = std::max(weak, kind_of(dtype));
    } else {
      strong = promote_types(strong, dtype);
      floats = promote_types(floats, dtype);
      strong_float = strong_float || is_inexact(dtype);
      given_float64 = given_float64 || dtype == Dtype::kFloat64 || dtype == Dtype::kComplex128;
    }
  }
  if (!strong_float && weak < Kind::kFloat) {
    return weak != Kind::kBool && strong == Dtype::kBool ? Dtype::kInt64 : strong;
  }
  // Where only integers lead to float64, nobody asked for it, and the default float serves.
  Dtype real = real_dtype(floats);
  if (!strong_float || (real == Dtype::kFloat64 && !given_float64)) {
    real = default_float(device_of(operands));
  }
  return is_complex(floats) || weak == Kind::kComplex ? complex_holding(real) : real;
}

}  // namespace clarray
