// Running totals along an axis. Their bits are the same on every run on one device.
#pragma once

#include <optional>

#include "clarray/array.h"

namespace clarray {

struct ScanOptions {
  std::optional<int64_t> axis;  // if absent, the array is flattened
  std::optional<Dtype> dtype;   // to compute in; by default, that of `sum`
  std::optional<Array> out;
};

Array cumsum(const Array& array, const ScanOptions& options = {});
Array cumprod(const Array& array, const ScanOptions& options = {});

}  // namespace clarray
