#include "clarray/scalar.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "runtime/fail.h"

namespace clarray {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

double round_to_half(double value) {
  constexpr int kFractionBits = 10;
  constexpr int kLeastExponent = -14;
  constexpr double kLargest = 65504;
  if (!std::isfinite(value) || value == 0) return value;
  const int last_bit = std::max(std::ilogb(value), kLeastExponent) - kFractionBits;
  const double rounded = std::ldexp(std::nearbyint(std::ldexp(value, -last_bit)), last_bit);
  return std::abs(rounded) > kLargest ? std::copysign(kInfinity, value) : rounded;
}

template <typename Variant>
double round_to_float(const Variant& value) {
  return std::visit([](auto x) -> double { return static_cast<float>(x); }, value);
}

// The bits that hold magnitude.
int value_bits(Dtype integer) {
  return 8 * itemsize(integer) - (kind_of(integer) == Kind::kSigned ? 1 : 0);
}

}  // namespace

uint64_t Scalar::low_bits() const {
  const double* real = std::get_if<double>(&value_);
  if (real == nullptr) return std::visit([](auto x) { return static_cast<uint64_t>(x); }, value_);
  if (std::isnan(*real)) return 0;
  if (*real >= 0x1p64) return std::numeric_limits<uint64_t>::max();
  if (*real >= 0) return static_cast<uint64_t>(*real);
  return static_cast<uint64_t>(static_cast<int64_t>(std::max(*real, -0x1p63)));
}

double Scalar::to_double() const {
  return std::visit([](auto x) { return static_cast<double>(x); }, value_);
}

bool Scalar::fits(Dtype integer) const {
  const bool is_signed = kind_of(integer) == Kind::kSigned;
  if (const double* real = std::get_if<double>(&value_)) {
    const double bound = std::ldexp(1.0, value_bits(integer));
    return is_float(dtype_) && std::trunc(*real) >= (is_signed ? -bound : 0) && *real < bound;
  }
  const uint64_t highest = std::numeric_limits<uint64_t>::max() >> (64 - value_bits(integer));
  if (to_double() < 0) return is_signed && ~low_bits() <= highest;
  return low_bits() <= highest;
}

Scalar Scalar::to(Dtype dtype) const {
  if (weak_ && is_complex(dtype_) && !is_complex(dtype) && dtype != Dtype::kBool) {
    fail<TypeError>("cannot convert the complex number {} to {}", to_string(*this), name_of(dtype));
  }
  switch (dtype) {
    case Dtype::kBool:
      return to_double() != 0 || imag_ != 0;
    case Dtype::kFloat16:
      return {round_to_half(to_double()), dtype, false};
    case Dtype::kFloat32:
      return {round_to_float(value_), dtype, false};
    case Dtype::kFloat64:
      return {to_double(), dtype, false};
    case Dtype::kComplex64:
      return {round_to_float(value_), dtype, false, static_cast<float>(imag_)};
    case Dtype::kComplex128:
      return {to_double(), dtype, false, imag_};
    default:
      break;
  }
  if (weak_ && !fits(dtype)) {
    if (std::isnan(to_double())) fail<ValueError>("cannot convert NaN to {}", name_of(dtype));
    fail<OverflowError>("{} is out of bounds for {}", to_string(*this), name_of(dtype));
  }
  const int unused = 64 - 8 * itemsize(dtype);
  const uint64_t top = low_bits() << unused;
  if (kind_of(dtype) == Kind::kSigned) return {static_cast<int64_t>(top) >> unused, dtype, false};
  return {top >> unused, dtype, false};
}

std::string to_string(const Scalar& scalar) {
  if (is_complex(scalar.dtype()))
    return fmt::format("({}{:+}j)", scalar.to_double(), scalar.imag());
  return std::visit([](auto x) { return fmt::format("{}", x); }, scalar.value_);
}

}  // namespace clarray
