// What the ops that search a sorted table share.
#pragma once

#include "engine/command.h"
#include "engine/plan.h"

namespace clarray::ops {

// The work of a binary search among `length` elements for each of `count`.
inline double search_steps(int64_t count, int64_t length) {
  constexpr double kStepsPerProbe = 16;
  return kStepsPerProbe * static_cast<double>(count * engine::log2_ceil(length));
}

// A 1-d array as a kernel's raw parameter of `dtype`, with no stride.
inline Array table_of(const Array& array, Dtype dtype) {
  return array.dtype() == dtype ? engine::contiguous(array) : engine::copy_as(array, dtype);
}

}  // namespace clarray::ops
