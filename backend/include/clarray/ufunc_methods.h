// NumPy's methods of ufuncs. A reorderable ufunc folds in parallel, and any other takes its terms
// one after another. Either way, the bits are the same on every run on one device.
#pragma once

#include <optional>
#include <vector>

#include "clarray/indexing.h"
#include "clarray/ufunc.h"

namespace clarray {

struct FoldOptions {
  std::optional<Dtype> dtype;  // to compute in; `add` and `multiply` widen integers as `sum` does
  std::optional<Array> out;
};

struct UfuncReduceOptions : FoldOptions {
  std::optional<Dims> axes = Dims{0};  // all of them if absent
  bool keepdims = false;
  std::optional<Operand> initial;
  std::optional<Array> where;  // of bools: the terms to take, if the ufunc is reorderable
};

Array ufunc_reduce(const Ufunc& ufunc, const Array& array, const UfuncReduceOptions& options = {});

// The fold of the terms up to each one.
Array ufunc_accumulate(const Ufunc& ufunc, const Array& array, int64_t axis = 0,
                       const FoldOptions& options = {});

// Entry n folds the terms from starts[n] up to starts[n + 1] or the end, and at least the first.
Array ufunc_reduceat(const Ufunc& ufunc, const Array& array, const IndexArray& starts,
                     int64_t axis = 0, const FoldOptions& options = {});

// array[indices] = ufunc(array[indices], values), once for each time that an index occurs. With a
// bad index, nothing is written.
void ufunc_at(const Ufunc& ufunc, const Array& array, const std::vector<Index>& indices,
              const std::optional<Operand>& values = std::nullopt);

}  // namespace clarray
