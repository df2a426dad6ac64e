// Arithmetic on shapes, strides and axes.
#pragma once

#include <bitset>
#include <optional>
#include <string_view>
#include <vector>

#include "clarray/array.h"

namespace clarray {

using AxisSet = std::bitset<kMaxNdim>;

// The number of elements. Throws ValueError for a negative length or too many bytes to count.
int64_t checked_size(const Dims& shape, Dtype dtype);

Dims contiguous_strides(const Dims& shape);

// Resolves a negative axis. Throws AxisError.
int normalize_axis(int64_t axis, int ndim);

// The same for several, which must differ. `op` names the caller in messages, here and below.
Dims normalize_axes(std::string_view op, const Dims& axes, int ndim);
AxisSet to_set(const Dims& axes);

// The entries of `dims` whose axis is not in `axes`.
Dims without(const Dims& dims, const AxisSet& axes);

// dims[axes[0]], dims[axes[1]], ...
Dims permuted(const Dims& dims, const Dims& axes);

Dims broadcast_shapes(std::string_view op, const Dims& a, const Dims& b);
Dims broadcast_shape(std::string_view op, const std::vector<Operand>& operands);
bool broadcasts_to(const Dims& from, const Dims& to);

[[noreturn]] void refuse_output(std::string_view op, const Dims& result, const Array& out);

// The strides of `array` once broadcast to `shape`: zero wherever it has length one.
Dims broadcast_strides(const Array& array, const Dims& shape);

// Strides that give `array` the new shape without a copy, if any do.
std::optional<Dims> reshaped_strides(const Array& array, const Dims& shape);

// The least and greatest offsets that a non-empty array touches.
struct Extent {
  int64_t first, last;
};
Extent extent_of(const Array& array);

// Whether the byte ranges that two arrays span intersect.
bool may_overlap(const Array& a, const Array& b);

// Whether two arrays, each broadcast to its shape, step through their allocations in the same way.
bool is_same_view(const Array& a, const Array& b, const Dims& a_shape, const Dims& b_shape);

// False only if every element has a place of its own.
bool may_repeat_elements(const Array& array);

// Whether the elements are the whole of the allocation.
bool is_whole(const Array& array);

// The device of the first array, or the current one if there is none.
int device_of(const std::vector<Operand>& operands);

}  // namespace clarray
