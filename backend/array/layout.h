#pragma once

#include <vector>

#include "clarray/dims.h"

namespace clarray {

// One index space, and each of several arrays' strides through it.
struct Layout {
  Dims shape;
  std::vector<Dims> strides;

  // Keeps these axes, in this order.
  void select(const Dims& axes);

  // Drops axes of length one, and joins neighbours that every array steps through evenly: shape
  // (2, 3, 4) with strides (12, 4, 1) and (0, 0, 1) becomes (6, 4) with (4, 1) and (0, 1).
  // At least one axis remains.
  void merge_axes();
};

}  // namespace clarray
