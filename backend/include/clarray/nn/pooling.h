// Pooling of float images (batch, channels, spatial...), over one to three spatial axes.
#pragma once

#include <optional>

#include "clarray/array.h"

namespace clarray::nn {

// Each has a value for each spatial axis, or one for all.
struct PoolingWindow {
  Dims size;
  std::optional<Dims> stride;  // by default, the size
  Dims pad = {0};
};

struct PoolingOutput {
  // Adds a last window where that is needed to reach the end of the padding. What it covers beyond
  // that is padding too.
  bool cover_all = false;
  std::optional<Array> out;  // its shape may imply `cover_all`, as that of a `gy` below does
};

// Padding is -infinity, and NaN is the greatest value.
Array max_pool(const Array& x, const PoolingWindow& window, const PoolingOutput& output = {});

// Each window's gradient goes to its first greatest element, in C order.
Array max_pool_gradient(const Array& x, const Array& gy, const PoolingWindow& window);

// Padding counts as zeros or, without `count_pad`, is left out of the average.
Array average_pool(const Array& x, const PoolingWindow& window, bool count_pad = true,
                   const PoolingOutput& output = {});
Array average_pool_gradient(const Dims& x_shape, const Array& gy, const PoolingWindow& window,
                            bool count_pad = true);

}  // namespace clarray::nn
