// Rounding of sizes, which are not negative.
#pragma once

#include <cstdint>

namespace clarray {

constexpr int64_t ceil_divide(int64_t a, int64_t b) { return (a + b - 1) / b; }

constexpr int64_t round_up(int64_t value, int64_t step) { return ceil_divide(value, step) * step; }

constexpr int64_t log2_ceil(int64_t value) {
  int64_t bits = 0;
  while ((int64_t{1} << bits) < value) ++bits;
  return bits;
}

constexpr int64_t power_of_two_ceil(int64_t value) { return int64_t{1} << log2_ceil(value); }

}  // namespace clarray
