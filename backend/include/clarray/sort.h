// Sorting and searching, for every dtype. NaN goes last in either direction, and -0.0 equals 0.0.
// Complex numbers go by their real parts and then their imaginary ones.
#pragma once

#include <optional>
#include <vector>

#include "clarray/array.h"

namespace clarray {

enum class Direction : uint8_t { kAscending, kDescending };

// Both are stable. With no axis, they take the flattened array.
Array sort(const Array& array, std::optional<int64_t> axis = -1,
           Direction direction = Direction::kAscending);
Array argsort(const Array& array, std::optional<int64_t> axis = -1,
              Direction direction = Direction::kAscending);

// The order by the last key, with ties broken by the one before it, and so on. All have one shape.
Array lexsort(const std::vector<Array>& keys, int64_t axis = -1);

// Each of `kth` gets the element that a sort would put there, with none out of order across it.
Array partition(const Array& array, const std::vector<int64_t>& kth,
                std::optional<int64_t> axis = -1, Direction direction = Direction::kAscending);
Array argpartition(const Array& array, const std::vector<int64_t>& kth,
                   std::optional<int64_t> axis = -1, Direction direction = Direction::kAscending);

enum class Side : uint8_t { kLeft, kRight };

// For each value, how many elements of the 1-d array `sorted` are below it or, for kRight, are not
// above it. `sorter` holds indices that put the array in order, if it is not.
Array searchsorted(const Array& sorted, const Operand& values, Side side = Side::kLeft,
                   const std::optional<Array>& sorter = std::nullopt);

}  // namespace clarray
