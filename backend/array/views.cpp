#include "clarray/views.h"

#include "array/layout.h"
#include "array/shape.h"
#include "runtime/fail.h"

namespace clarray {

Array transpose(const Array& array) {
  Dims axes = Dims::range(0, array.ndim());
  std::reverse(axes.begin(), axes.end());
  return transpose(array, axes);
}

Array transpose(const Array& array, const Dims& axes) {
  if (axes.size() != array.ndim()) {
    fail<ValueError>("transpose: axes {} don't match an array of shape {}", to_string(axes),
                     to_string(array.shape()));
  }
  const Dims order = normalize_axes("transpose", axes, array.ndim());
  return array.view(permuted(array.shape(), order), permuted(array.strides(), order),
                    array.offset());
}

Array swapaxes(const Array& array, int64_t first, int64_t second) {
  Dims axes = Dims::range(0, array.ndim());
  std::swap(axes[normalize_axis(first, array.ndim())], axes[normalize_axis(second, array.ndim())]);
  return transpose(array, axes);
}

Array moveaxis(const Array& array, const Dims& source, const Dims& destination) {
  const Dims from = normalize_axes("moveaxis", source, array.ndim());
  const Dims to = normalize_axes("moveaxis", destination, array.ndim());
  if (from.size() != to.size()) {
    fail<ValueError>("moveaxis: source {} and destination {} differ in length", to_string(source),
                     to_string(destination));
  }
  const Dims rest = without(Dims::range(0, array.ndim()), to_set(from));
  Dims axes = Dims::filled(array.ndim(), -1);
  for (int i = 0; i < from.size(); ++i) axes[to[i]] = from[i];
  const int64_t* next = rest.begin();
  for (int64_t& axis : axes) {
    if (axis < 0) axis = *next++;
  }
  return transpose(array, axes);
}

Array rollaxis(const Array& array, int64_t axis, int64_t start) {
  const int from = normalize_axis(axis, array.ndim());
  const int before = start == array.ndim() ? array.ndim() : normalize_axis(start, array.ndim());
  return moveaxis(array, {from}, {from < before ? before - 1 : before});
}

Array expand_dims(const Array& array, const Dims& axes) {
  Dims added = normalize_axes("expand_dims", axes, (array.shape() + axes).size());
  std::sort(added.begin(), added.end());
  Dims shape = array.shape();
  Dims strides = array.strides();
  for (const int64_t axis : added) {
    strides.insert(static_cast<int>(axis), axis < shape.size() ? shape[axis] * strides[axis] : 1);
    shape.insert(static_cast<int>(axis), 1);
  }
  return array.view(shape, strides, array.offset());
}

Array squeeze(const Array& array, const std::optional<Dims>& axes) {
  // As in NumPy, a 0-d array counts as having one axis here.
  if (array.ndim() == 0 && (axes == Dims{0} || axes == Dims{-1})) return array;
  AxisSet ones;
  for (int axis = 0; axis < array.ndim(); ++axis) ones[axis] = array.shape()[axis] == 1;
  const AxisSet dropped = axes ? to_set(normalize_axes("squeeze", *axes, array.ndim())) : ones;
  if ((dropped & ~ones).any()) {
    fail<ValueError>("squeeze: axes {} of shape {} do not all have length one", to_string(*axes),
                     to_string(array.shape()));
  }
  return array.view(without(array.shape(), dropped), without(array.strides(), dropped),
                    array.offset());
}

Array flip(const Array& array, const std::optional<Dims>& axes) {
  Dims strides = array.strides();
  int64_t offset = array.offset();
  for (const int64_t axis :
       normalize_axes("flip", axes.value_or(Dims::range(0, array.ndim())), array.ndim())) {
    offset += (array.shape()[axis] - 1) * strides[axis];
    strides[axis] = -strides[axis];
  }
  return array.view(array.shape(), strides, offset);
}

Array diagonal(const Array& array, int64_t offset, int64_t axis1, int64_t axis2) {
  if (array.ndim() < 2) {
    fail<ValueError>("diagonal: needs at least two dimensions, not shape {}",
                     to_string(array.shape()));
  }
  const Dims axes = normalize_axes("diagonal", {axis1, axis2}, array.ndim());
  const Dims lengths = permuted(array.shape(), axes);
  const Dims steps = permuted(array.strides(), axes);
  const int64_t row = -std::clamp<int64_t>(offset, -lengths[0], 0);
  const int64_t column = std::clamp<int64_t>(offset, 0, lengths[1]);
  return array.view(
      without(array.shape(), to_set(axes)) + Dims{std::min(lengths[0] - row, lengths[1] - column)},
      without(array.strides(), to_set(axes)) + Dims{steps[0] + steps[1]},
      array.offset() + row * steps[0] + column * steps[1]);
}

Array broadcast_to(const Array& array, const Dims& shape) {
  if (!broadcasts_to(array.shape(), shape)) {
    fail<ValueError>("cannot broadcast shape {} to {}", to_string(array.shape()), to_string(shape));
  }
  return array.view(shape, broadcast_strides(array, shape), array.offset()).read_only();
}

std::vector<Array> broadcast_arrays(const std::vector<Array>& arrays) {
  const Dims shape = broadcast_shape("broadcast_arrays", {arrays.begin(), arrays.end()});
  std::vector<Array> results;
  results.reserve(arrays.size());
  for (const Array& array : arrays) {
    results.push_back(array.shape() == shape ? array : broadcast_to(array, shape));
  }
  return results;
}

Array narrow(const Array& array, int64_t axis, int64_t start, int64_t length) {
  axis = normalize_axis(axis, array.ndim());
  Dims shape = array.shape();
  if (start < 0 || length < 0 || length > shape[axis] - start) {
    fail<IndexError>("narrow: {} entries from {} do not fit axis {} with size {}", length, start,
                     axis, shape[axis]);
  }
  shape[axis] = length;
  return array.view(shape, array.strides(), array.offset() + start * array.strides()[axis]);
}

std::vector<Array> split(const Array& array, int64_t sections, int64_t axis) {
  const int64_t length = array.shape()[normalize_axis(axis, array.ndim())];
  if (sections <= 0 || length % sections != 0) {
    fail<ValueError>("split: length {} does not divide into {} equal parts", length, sections);
  }
  std::vector<int64_t> boundaries;
  for (int64_t i = 1; i < sections; ++i) boundaries.push_back(i * (length / sections));
  return split_at(array, boundaries, axis);
}

std::vector<Array> split_at(const Array& array, const std::vector<int64_t>& boundaries,
                            int64_t axis) {
  const int64_t length = array.shape()[normalize_axis(axis, array.ndim())];
  std::vector<Array> parts;
  int64_t start = 0;
  for (size_t i = 0; i <= boundaries.size(); ++i) {
    const int64_t boundary = i < boundaries.size() ? boundaries[i] : length;
    const int64_t stop =
        std::clamp<int64_t>(boundary < 0 ? boundary + length : boundary, 0, length);
    parts.push_back(narrow(array, axis, start, std::max<int64_t>(stop - start, 0)));
    start = stop;
  }
  return parts;
}

Array reinterpret(const Array& array, Dtype dtype) {
  const int old_size = itemsize(array.dtype());
  const int new_size = itemsize(dtype);
  Dims shape = array.shape();
  Dims strides = array.strides();
  if (old_size == new_size) return array.view(shape, strides, array.offset(), dtype);

  bool possible = !shape.empty() && (shape.back() == 1 || array.size() == 0 || strides.back() == 1);
  const auto rescaled = [&](int64_t count) {
    possible = possible && count * old_size % new_size == 0;
    return count * old_size / new_size;
  };
  const int64_t offset = rescaled(array.offset());
  for (int axis = 0; axis + 1 < shape.size(); ++axis) {
    if (shape[axis] > 1) strides[axis] = rescaled(strides[axis]);
  }
  if (possible) {
    shape.back() = rescaled(shape.back());
    strides.back() = 1;
  }
  if (!possible) {
    fail<ValueError>(
        "cannot view {} of shape {} as {}: the last axis must be contiguous, and hold whole, "
        "aligned elements",
        name_of(array.dtype()), to_string(array.shape()), name_of(dtype));
  }
  return array.view(shape, strides, offset, dtype);
}

Array reduced_view(const Array& array) {
  if (array.ndim() <= 1) return array;
  if (array.size() == 0) return array.view({0}, {1}, 0);
  Layout layout{array.shape(), {array.strides()}};
  layout.merge_axes();
  return array.view(layout.shape, layout.strides[0], array.offset());
}

}  // namespace clarray
