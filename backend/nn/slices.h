// Cuts a batch or its channels into parts that fit the workspace.
#pragma once

#include <algorithm>

#include "runtime/arithmetic.h"

namespace clarray::nn {

// The length of slices that are about equal, and at most `most`.
constexpr int64_t slice_length(int64_t total, int64_t most) {
  return ceil_divide(total, ceil_divide(total, most));
}

// Calls `visit(first, count)` on each slice.
template <typename Visit>
void for_slices(int64_t total, int64_t length, Visit visit) {
  for (int64_t first = 0; first < total; first += length)
    visit(first, std::min(length, total - first));
}

}  // namespace clarray::nn
