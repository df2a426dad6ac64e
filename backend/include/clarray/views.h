// Functions that give another view of the same memory, with NumPy's meanings. None copies.
#pragma once

#include <optional>
#include <vector>

#include "clarray/array.h"

namespace clarray {

Array transpose(const Array& array);
Array transpose(const Array& array, const Dims& axes);
Array swapaxes(const Array& array, int64_t first, int64_t second);
Array moveaxis(const Array& array, const Dims& source, const Dims& destination);
Array rollaxis(const Array& array, int64_t axis, int64_t start = 0);
Array expand_dims(const Array& array, const Dims& axes);
Array squeeze(const Array& array, const std::optional<Dims>& axes = std::nullopt);
Array flip(const Array& array, const std::optional<Dims>& axes = std::nullopt);
Array diagonal(const Array& array, int64_t offset = 0, int64_t axis1 = 0, int64_t axis2 = 1);

// Read-only, since its elements may share memory.
Array broadcast_to(const Array& array, const Dims& shape);
std::vector<Array> broadcast_arrays(const std::vector<Array>& arrays);

// `length` entries of one axis from `start`.
Array narrow(const Array& array, int64_t axis, int64_t start, int64_t length);

// Equal parts, or the parts between `boundaries`.
std::vector<Array> split(const Array& array, int64_t sections, int64_t axis = 0);
std::vector<Array> split_at(const Array& array, const std::vector<int64_t>& boundaries,
                            int64_t axis = 0);

// The same bytes as another dtype. The last axis changes length if the item size does.
Array reinterpret(const Array& array, Dtype dtype);

// The same elements in the same order, on as few axes as the strides allow.
Array reduced_view(const Array& array);

}  // namespace clarray
