#include "ops/selection.h"

#include "clarray/views.h"
#include "runtime/fail.h"

namespace clarray::ops {
namespace {

void check_index(int64_t index, int axis, int64_t length) {
  if (index >= -length && index < length) return;
  fail<IndexError>("index {} is out of bounds for axis {} with size {}", index, axis, length);
}

void check_array(const IndexArray& index, int axis, int64_t length) {
  const Dtype dtype = index.indices.dtype();
  if (dtype == Dtype::kBool) {
    fail<NotImplementedError>(
        "clarray indexes with a bool array only in `array[mask] = number`; use `where`, or "
        "integer indices");
  }
  if (!is_integer(dtype)) {
    fail<IndexError>("arrays used as indices must be of integer type, not {}", name_of(dtype));
  }
  if (!index.range) return;
  check_index(index.range->first, axis, length);
  check_index(index.range->second, axis, length);
}

// Python's rules: the first index, and how many there are.
std::pair<int64_t, int64_t> resolve(const Slice& slice, int64_t length) {
  if (slice.step == 0) fail<ValueError>("slice step cannot be zero");
  const bool forward = slice.step > 0;
  const int64_t low = forward ? 0 : -1;
  const int64_t high = low + length;
  const auto bound = [&](std::optional<int64_t> given, int64_t absent) {
    return given ? std::clamp(*given < 0 ? *given + length : *given, low, high) : absent;
  };
  const int64_t start = bound(slice.start, forward ? low : high);
  const int64_t distance = bound(slice.stop, forward ? high : low) - start;
  if (distance == 0 || (distance > 0) != forward) return {0, 0};
  return {start, (distance - (forward ? 1 : -1)) / slice.step + 1};
}

// The axes that the ellipsis, or the end of the expression, stands for.
int count_skipped(const Array& array, const std::vector<Index>& indices) {
  int64_t indexed = 0;
  int ellipses = 0;
  for (const Index& index : indices) {
    if (std::holds_alternative<Ellipsis>(index)) {
      ++ellipses;
    } else if (!std::holds_alternative<NewAxis>(index)) {
      ++indexed;
    }
  }
  if (ellipses > 1) fail<IndexError>("an index can only have a single ellipsis ('...')");
  if (indexed > array.ndim()) {
    fail<IndexError>("too many indices: the array has shape {}, but {} were indexed",
                     to_string(array.shape()), indexed);
  }
  return array.ndim() - static_cast<int>(indexed);
}

// Next to an index array, an integer counts as one too.
bool is_advanced(const Index& index) {
  return std::holds_alternative<int64_t>(index) || std::holds_alternative<IndexArray>(index);
}

bool advanced_are_adjacent(const std::vector<Index>& indices) {
  const auto first = std::find_if(indices.begin(), indices.end(), is_advanced);
  return std::none_of(std::find_if_not(first, indices.end(), is_advanced), indices.end(),
                      is_advanced);
}

}  // namespace

Selection select(const Array& array, const std::vector<Index>& indices) {
  const int skipped = count_skipped(array, indices);
  Dims shape;
  Dims strides;
  int64_t offset = array.offset();
  std::vector<Array> arrays;
  Dims array_axes;
  int axis = 0;
  const auto keep_axes = [&](int count) {
    for (; count > 0; --count, ++axis) {
      shape.push_back(array.shape()[axis]);
      strides.push_back(array.strides()[axis]);
    }
  };
  for (const Index& index : indices) {
    if (const int64_t* position = std::get_if<int64_t>(&index)) {
      const int64_t length = array.shape()[axis];
      check_index(*position, axis, length);
      offset += (*position < 0 ? *position + length : *position) * array.strides()[axis++];
    } else if (const Slice* slice = std::get_if<Slice>(&index)) {
      const auto [start, count] = resolve(*slice, array.shape()[axis]);
      offset += start * array.strides()[axis];
      shape.push_back(count);
      strides.push_back(array.strides()[axis++] * (count > 1 ? slice->step : 1));
    } else if (const IndexArray* picks = std::get_if<IndexArray>(&index)) {
      check_array(*picks, axis, array.shape()[axis]);
      arrays.push_back(picks->indices);
      array_axes.push_back(shape.size());
      keep_axes(1);
    } else if (std::holds_alternative<NewAxis>(index)) {
      shape.push_back(1);
      strides.push_back(0);
    } else {
      keep_axes(skipped);
    }
  }
  keep_axes(array.ndim() - axis);

  const Array view = array.view(shape, strides, offset);
  if (arrays.empty()) return {view};
  if (advanced_are_adjacent(indices)) return {view, arrays, static_cast<int>(array_axes[0])};
  return {moveaxis(view, array_axes, Dims::range(0, array_axes.size())), arrays, 0};
}

}  // namespace clarray::ops
