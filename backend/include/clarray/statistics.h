// Counts and order statistics.
#pragma once

#include <optional>
#include <vector>

#include "clarray/reduction.h"

namespace clarray {

// How often each number from zero occurs in a 1-d array, or the sum of its weights, whose bits do
// not depend on their order. The length of the result takes a host read.
Array bincount(const Array& array, const std::optional<Array>& weights = std::nullopt,
               int64_t least_length = 0);

// How many points lie in each cell of a grid, or the sum of their weights in `dtype`. Each axis has
// an array of the points' coordinates, all of one shape, and a 1-d array of rising edges. A bin
// holds its lower edge, and the last holds its upper one too.
Array histogram(const std::vector<Array>& coordinates, const std::vector<Array>& edges,
                const std::optional<Array>& weights = std::nullopt, Dtype dtype = Dtype::kInt64);

// What a quantile that lies between two elements is: NumPy's methods.
enum class Between : uint8_t {
  kLinear,
  kLower,
  kHigher,
  kMidpoint,
  kNearest,
  kInvertedCdf,
  kAveragedInvertedCdf,
  kClosestObservation,
  kInterpolatedInvertedCdf,
  kHazen,
  kWeibull,
  kMedianUnbiased,
  kNormalUnbiased,
};

// The quantiles at `fractions`, which have the shape `leading`. Those axes come first in the
// result. `options.dtype` is that of the fractions, if they are not weak. A NaN among the terms
// gives NaN, unless `options.skips_nan`.
Array quantile(const Array& array, const std::vector<double>& fractions, const Dims& leading,
               Between method = Between::kLinear, const ReduceOptions& options = {});

Array median(const Array& array, const ReduceOptions& options = {});

}  // namespace clarray
