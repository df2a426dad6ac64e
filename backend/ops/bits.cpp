#include "ops/bits.h"

#include <cstring>

#include "engine/soft_float64.h"

namespace clarray::ops {

Operand as_bits(const Operand& value, Dtype dtype, int device) {
  if (value.array() != nullptr) return as_bits(*value.array());
  const Scalar number = value.scalar()->to(dtype);
  if (!is_inexact(dtype)) return number.to(bits_dtype(dtype));
  if (dtype == Dtype::kFloat64) return engine::float64_bits(number);
  if (dtype == Dtype::kFloat32) {
    const auto single = static_cast<float>(number.to_double());
    uint32_t bits = 0;
    std::memcpy(&bits, &single, sizeof(bits));
    return bits;
  }
  const Array stored({}, dtype, device);
  engine::copy("full", stored, number);
  return as_bits(stored);
}

}  // namespace clarray::ops
