// A number on the host, as an operand of an op.
#pragma once

#include <cstdint>
#include <string>
#include <type_traits>
#include <variant>

#include "clarray/dtype.h"

namespace clarray {

// A number on the host. One made from a plain C++ or Python number is weak, as in NumPy 2: it takes
// the dtype of the array that it meets, so `float32_array * 2.5` is float32.
class Scalar {
 public:
  template <typename T, typename = std::enable_if_t<kIsNumber<T>>>
  Scalar(T value) {  // NOLINT(google-explicit-constructor)
    if constexpr (std::is_same_v<T, bool>) {
      *this = Scalar(int64_t{value}, Dtype::kBool, false);
    } else if constexpr (kIsComplex<T>) {
      *this = complex(value.real(), value.imag());
    } else if constexpr (std::is_floating_point_v<T>) {
      *this = Scalar(static_cast<double>(value), Dtype::kFloat64, true);
    } else if constexpr (std::is_signed_v<T>) {
      *this = Scalar(int64_t{value}, Dtype::kInt64, true);
    } else {
      *this = Scalar(uint64_t{value}, Dtype::kInt64, true);
    }
  }

  // A weak integer too large for 64 bits, which only a float can take.
  static Scalar huge_integer(double value) { return {value, Dtype::kInt64, true}; }

  static Scalar complex(double real, double imag) { return {real, Dtype::kComplex128, true, imag}; }

  Dtype dtype() const { return dtype_; }
  bool is_weak() const { return weak_; }
  double to_double() const;  // the real part
  double imag() const { return imag_; }

  // The value modulo 2^64, less any fraction. A float beyond 64 bits saturates, and NaN is zero.
  uint64_t low_bits() const;

  // Whether an integer dtype can hold the value, less any fraction.
  bool fits(Dtype integer) const;

  // The value as a strong scalar of `dtype`. A weak value that an integer dtype cannot hold throws
  // OverflowError, or ValueError if it is NaN. A strong one wraps, as `astype` does.
  Scalar to(Dtype dtype) const;

  friend std::string to_string(const Scalar& scalar);

 private:
  using Value = std::variant<int64_t, uint64_t, double>;

  Scalar(Value value, Dtype dtype, bool weak, double imag = 0)
      : value_(value), imag_(imag), dtype_(dtype), weak_(weak) {}

  Value value_;
  double imag_ = 0;
  Dtype dtype_ = Dtype::kBool;
  bool weak_ = false;
};

}  // namespace clarray
