// What the ops that search a sorted table share.
#pragma once

#include "runtime/arithmetic.h"

namespace clarray::ops {

// The work of a binary search among `length` elements for each of `count`.
inline double search_steps(int64_t count, int64_t length) {
  constexpr double kStepsPerProbe = 16;
  return kStepsPerProbe * static_cast<double>(count * log2_ceil(length));
}

}  // namespace clarray::ops
