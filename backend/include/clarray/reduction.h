// Reductions over any axes. Each gives an array, which is 0-d if every axis is reduced.
#pragma once

#include <optional>

#include "clarray/array.h"

namespace clarray {

struct ReduceOptions {
  std::optional<Dims> axes;  // all of them if absent
  bool keepdims = false;
  std::optional<Dtype> dtype;  // to compute in: for sum, prod, mean, var and stddev; or of an index
  std::optional<Array> out;
  double ddof = 0;  // for var and stddev
  bool skips_nan = false;
  std::optional<Array> mask;  // only the terms where it is true count; not for argmin and argmax
  std::optional<Operand> initial;  // one more term, for sum, prod, min and max
  std::optional<Operand> mean;     // from which var and stddev measure, instead of the terms' own
};

Array sum(const Array& array, const ReduceOptions& options = {});
Array prod(const Array& array, const ReduceOptions& options = {});
Array min(const Array& array, const ReduceOptions& options = {});
Array max(const Array& array, const ReduceOptions& options = {});
Array any(const Array& array, const ReduceOptions& options = {});
Array all(const Array& array, const ReduceOptions& options = {});
Array mean(const Array& array, const ReduceOptions& options = {});
Array var(const Array& array, const ReduceOptions& options = {});
Array stddev(const Array& array, const ReduceOptions& options = {});

// The greatest term less the least.
Array ptp(const Array& array, const ReduceOptions& options = {});

// Over several axes, the index counts through them in C order. It is -1 if every term is skipped.
Array argmin(const Array& array, const ReduceOptions& options = {});
Array argmax(const Array& array, const ReduceOptions& options = {});

}  // namespace clarray
