// NumPy's `pad`.
#pragma once

#include <utility>
#include <vector>

#include "clarray/array.h"

namespace clarray {

enum class PadMode : uint8_t {
  kConstant,
  kEdge,
  kReflect,
  kSymmetric,
  kWrap,
  kLinearRamp,
  kMaximum,
  kMinimum,
  kMean,
  kMedian,
  kEmpty,
};

// For each axis, what goes before it and what after.
template <typename T>
using Sides = std::vector<std::pair<T, T>>;

struct PadOptions {
  PadMode mode = PadMode::kConstant;
  Sides<Scalar> values;    // the constants, or where the ramps end; zeros if empty
  Sides<int64_t> lengths;  // of the stretches that a statistic is taken over; all if empty
  bool is_odd = false;     // a reflection is also turned over about the edge's value
};

Array pad(const Array& array, const Sides<int64_t>& widths, const PadOptions& options = {});

}  // namespace clarray
