// Launches the kernels in kernels/sort.
#pragma once

#include "clarray/sort.h"
#include "ops/builtin.h"

namespace clarray::ops {

// The start of a body that compares elements of a real `dtype` by their bits: kernels/sort/keys.cl.
Recipe sort_keys(Dtype dtype, Direction direction);

// Sorts the last axis of `input`, which is contiguous and not empty, and keeps the order of equal
// elements. The result is contiguous too. With `gives_order`, it holds the elements' columns.
// With `kth`, rows may be only partitioned around that column.
Array sort_rows(std::string_view op, const Array& input, bool gives_order, Direction direction,
                std::optional<int64_t> kth);

}  // namespace clarray::ops
