#include "ops/selection.h"

#include "clarray/views.h"
#include "runtime/fail.h"

namespace clarray::ops {
namespace {

void check_index(int64_t index, int axis, int64_t length) {
  if (index >= -length && index < length) return;
  fail<IndexError>("index {} is out of bounds for axis {} with size {}", index, axis, length);
}

// As in NumPy, an axis of length zero matches any.
void check_mask(const Array& mask, const Array& array, int axis) {
  for (int n = 0; n < mask.ndim(); ++n) {
    if (mask.shape()[n] == array.shape()[axis + n] || mask.shape()[n] == 0) continue;
    fail<IndexError>("a mask of shape {} does not match an array of shape {}, from axis {}",
                     to_string(mask.shape()), to_string(array.shape()), axis);
  }
}

void check_array(const IndexArray& index, const Array& array, int axis) {
  if (is_mask(index)) return check_mask(index.indices, array, axis);
  const Dtype dtype = index.indices.dtype();
  const int64_t length = array.shape()[axis];
  if (!is_integer(dtype)) {
    fail<IndexError>("arrays used as indices must hold integers or bools, not {}", name_of(dtype));
  }
  if (length == 0 && index.indices.size() > 0 && !index.range) {
    fail<IndexError>("every index is out of bounds for axis {} with size 0", axis);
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
    } else if (const IndexArray* picks = std::get_if<IndexArray>(&index)) {
      indexed += count_axes(*picks);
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
  std::vector<IndexArray> arrays;
  Dims array_axes;
  int axis = 0;
  const auto keep_axes = [&](int count) {
    for (; count > 0; --count, ++axis) {
      shape.push_back(array.shape()[axis]);
      strides.push_back(array.strides()[axis]);
    }
  };
  const auto add_axis = [&] {
    shape.push_back(1);
    strides.push_back(0);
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
      check_array(*picks, array, axis);
      const int first = shape.size();
      arrays.push_back(*picks);
      keep_axes(count_axes(*picks));
      if (shape.size() == first) {
        arrays.back().indices = expand_dims(picks->indices, {0});
        add_axis();
      }
      array_axes = array_axes + Dims::range(first, shape.size());
    } else if (std::holds_alternative<NewAxis>(index)) {
      add_axis();
    } else {
      keep_axes(skipped);
    }
  }
  keep_axes(array.ndim() - axis);

  const Array view = array.view(shape, strides, offset);
  if (arrays.empty()) return {view};
  const int count = array_axes.size(), first = static_cast<int>(array_axes[0]);
  if (advanced_are_adjacent(indices)) return {view, std::move(arrays), first, first + count};
  return {moveaxis(view, array_axes, Dims::range(0, count)), std::move(arrays), 0, count};
}

}  // namespace clarray::ops
