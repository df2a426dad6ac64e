// What the methods of ufuncs share.
#pragma once

#include "clarray/ufunc.h"

namespace clarray::ops {

// Folds ranges of `terms` along `axis` into `totals`, which has an entry on that axis for each.
// Both are contiguous. `starts` and `ends` are numbers, or have an element for each range.
struct RangeFold {
  // For a reorderable ufunc, with all in the loop's dtype. A range takes the totals of the blocks
  // within it, so its steps grow as the logarithm of its length.
  void by_blocks() const;

  // For any ufunc, casting each step to the dtype of `totals`. `running` is like the terms, and
  // takes the total after each one.
  void in_order(const std::optional<Array>& running = std::nullopt) const;

  const Ufunc& ufunc;
  UfuncLoop loop;
  Array terms, totals;
  int axis;
  Operand starts, ends;
};

// The most terms that one launch takes in order.
int64_t terms_in_a_launch(int device);

}  // namespace clarray::ops
