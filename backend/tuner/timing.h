// What the tuner's trials share.
#pragma once

#include <functional>
#include <random>

#include "clarray/array.h"

namespace clarray::blas {

inline constexpr double kLongSeconds = 2e-3;  // of the largest product, and of a timed loop

using Work = std::function<Array()>;

// For each of `calls` in a row.
double time_calls(int device, int calls, const Work& work);

// Of one call alone, or of each in a loop if that is less.
double least_seconds(int device, const Work& work);

// Sums of their products are exact in any order.
inline int8_t small_whole_number(std::mt19937& random) {
  return static_cast<int8_t>(static_cast<int>(random() % 15) - 7);
}

}  // namespace clarray::blas
