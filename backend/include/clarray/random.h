#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include "clarray/array.h"

namespace clarray {

// Random numbers, made on the current device by Philox4x32-10. A seed and a sequence of calls give
// the same bits on every run. They are not NumPy's or CuPy's numbers.
class RandomState {
 public:
  // With no seed, one comes from the operating system.
  explicit RandomState(std::optional<uint64_t> seed = std::nullopt) { this->seed(seed); }

  void seed(std::optional<uint64_t> seed);

  // The dtype is float32 or float64. With no shape, the parameters' broadcast shape is used.
  Array random(const Dims& shape, Dtype dtype);  // in [0, 1)
  Array standard_normal(const Dims& shape, Dtype dtype);
  Array uniform(const Operand& low, const Operand& high, const std::optional<Dims>& shape,
                Dtype dtype);
  Array normal(const Operand& mean, const Operand& deviation, const std::optional<Dims>& shape,
               Dtype dtype);

  // From `low` to `high`, both included.
  Array integers(const Scalar& low, const Scalar& high, const Dims& shape, Dtype dtype);

 private:
  Array draw_floats(bool normal, const Dims& shape, Dtype dtype);

  std::atomic<uint64_t> key_{0};
  std::atomic<uint64_t> counter_{0};  // Philox blocks used so far
};

}  // namespace clarray
