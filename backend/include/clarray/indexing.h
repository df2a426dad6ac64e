// NumPy's basic and integer-array indexing.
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

// Integer indices on the device. If the host knows their range, a bad one throws IndexError at
// once. Otherwise it throws at the next host read.
struct IndexArray {
  Array indices;
  std::optional<std::pair<int64_t, int64_t>> range;  // least and greatest
};

using Index = std::variant<int64_t, Slice, NewAxis, Ellipsis, IndexArray>;

// array[indices]: a view, or a copy if there is an IndexArray.
Array get_item(const Array& array, const std::vector<Index>& indices);

// array[indices] = value. The last of repeated indices wins, and with a bad one nothing is written.
// One bool array may stand for all the indices if `value` is a single number.
void set_item(const Array& array, const std::vector<Index>& indices, const Operand& value);

// array[indices] += value, where repeated indices add up. The bits do not depend on their order.
void scatter_add(const Array& array, const std::vector<Index>& indices, const Operand& value);

// With no axis, from the flattened array.
Array take(const Array& array, const IndexArray& indices,
           std::optional<int64_t> axis = std::nullopt,
           const std::optional<Array>& out = std::nullopt);

}  // namespace clarray
