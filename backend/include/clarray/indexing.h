// NumPy's indexing, with slices, integer arrays and masks.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "clarray/array.h"

namespace clarray {

struct Slice {
  std::optional<int64_t> start, stop;
  int64_t step = 1;
};

struct NewAxis {};
struct Ellipsis {};

// Integer indices, or a mask, on the device. If the host knows the indices' range, a bad one throws
// IndexError at once. Otherwise it throws at the next host read. Unless the host knows a mask's
// count, or the op does not depend on it, it is read from the device.
struct IndexArray {
  Array indices;
  std::optional<std::pair<int64_t, int64_t>> range;  // least and greatest
  std::optional<int64_t> count;                      // of true elements
};

using Index = std::variant<int64_t, Slice, NewAxis, Ellipsis, IndexArray>;

// array[indices]: a view, or a copy if there is an IndexArray.
Array get_item(const Array& array, const std::vector<Index>& indices);

// array[indices] = value. The last of repeated indices wins, and with a bad one nothing is written.
void set_item(const Array& array, const std::vector<Index>& indices, const Operand& value);

// array[indices] += value, where repeated indices add up. The bits do not depend on their order.
void scatter_add(const Array& array, const std::vector<Index>& indices, const Operand& value);

// With no axis, from the flattened array.
Array take(const Array& array, const IndexArray& indices,
           std::optional<int64_t> axis = std::nullopt,
           const std::optional<Array>& out = std::nullopt);

// `indices` has as many axes as `array`, and the two broadcast outside `axis`.
Array take_along_axis(const Array& array, const Array& indices, std::optional<int64_t> axis);

// Where the elements that are not zero lie, in C order: as flat positions, as an array of indices
// for each axis, and as a row of indices for each element. Each takes one host read.
Array flatnonzero(const Array& array);
std::vector<Array> nonzero(const Array& array);
Array argwhere(const Array& array);

}  // namespace clarray
