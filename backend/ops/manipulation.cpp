#include "clarray/manipulation.h"

#include <cstdlib>

#include "clarray/indexing.h"
#include "clarray/reduction.h"
#include "clarray/scan.h"
#include "clarray/sort.h"
#include "clarray/transfer.h"
#include "clarray/views.h"
#include "engine/command.h"
#include "ops/casting.h"
#include "ops/on_device.h"
#include "runtime/fail.h"

namespace clarray {
namespace {

Dims resolve_shape(const Array& array, Dims shape) {
  const Dims asked = shape;
  int64_t* unknown = std::find_if(shape.begin(), shape.end(), [](int64_t n) { return n < 0; });
  const bool has_unknown = unknown != shape.end();
  if (has_unknown) *unknown = 1;
  if (std::any_of(shape.begin(), shape.end(), [](int64_t n) { return n < 0; })) {
    fail<ValueError>("reshape: can only specify one unknown dimension, unlike {}",
                     to_string(asked));
  }
  const int64_t known = checked_size(shape, array.dtype());
  if (has_unknown && known > 0) *unknown = array.size() / known;
  if ((has_unknown && known == 0) || shape.product() != array.size()) {
    fail<ValueError>("cannot reshape array of size {}, and shape {}, into shape {}", array.size(),
                     to_string(array.shape()), to_string(asked));
  }
  return shape;
}

// Slowest first. A broadcast axis has no place in memory, so it moves only to let another pass.
Dims axes_in_memory_order(const Array& array) {
  const Dims strides = broadcast_strides(array, array.shape());
  Dims axes;
  for (int axis = array.ndim() - 1; axis >= 0; --axis) {
    const int64_t step = std::abs(strides[axis]);
    int place = 0;
    for (int i = 0; i < axes.size() && step != 0; ++i) {
      const int64_t other = std::abs(strides[axes[i]]);
      if (other > step) place = i + 1;
    }
    axes.insert(place, axis);
  }
  return axes;
}

// Copies `array` with axis i split into (outer[i], length, inner[i]) and broadcast along the new
// parts, which is how both tile and repeat work.
Array replicate(std::string_view op, const Array& array, const Dims& outer, const Dims& inner) {
  Dims shape;
  Dims parts;
  Dims strides;
  for (int axis = 0; axis < array.ndim(); ++axis) {
    const Dims lengths{outer[axis], array.shape()[axis], inner[axis]};
    if (outer[axis] < 0 || inner[axis] < 0) {
      fail<ValueError>("{}: the count, {}, is negative", op, std::min(outer[axis], inner[axis]));
    }
    shape.push_back(checked_size(lengths, array.dtype()));
    for (int part = 0; part < 3; ++part) {
      if (lengths[part] == 1) continue;
      parts.push_back(lengths[part]);
      strides.push_back(part == 1 ? array.strides()[axis] : 0);
    }
  }
  Array result(shape, array.dtype(), array.device());
  engine::copy(op, reshape(result, parts), array.view(parts, strides, array.offset()));
  return result;
}

// Copies each block that the shifts of the axes from `axis` on leave whole.
void roll_into(const Array& to, const Array& from, const Dims& shifts, int axis) {
  while (axis < shifts.size() && shifts[axis] == 0) ++axis;
  if (axis == shifts.size()) return engine::copy("roll", to, from);
  const int64_t shift = shifts[axis], rest = from.shape()[axis] - shift;
  roll_into(narrow(to, axis, shift, rest), narrow(from, axis, 0, rest), shifts, axis + 1);
  roll_into(narrow(to, axis, 0, shift), narrow(from, axis, rest, shift), shifts, axis + 1);
}

}  // namespace

Array astype(const Array& array, Dtype dtype, Order order, Casting casting) {
  ops::check_cast("astype", array.dtype(), dtype, casting);
  Array result = empty_like(array, dtype, order);
  engine::copy("astype", result, array);
  return result;
}

Array copy(const Array& array, Order order) { return astype(array, array.dtype(), order); }

bool has_order(const Array& array, Order order) {
  return order == Order::kKeep || (order != Order::kFortran && array.is_c_contiguous()) ||
         (order != Order::kC && array.is_f_contiguous());
}

void copyto(const Array& destination, const Operand& source, Casting casting) {
  ops::check_cast("copyto", source, destination.dtype(), casting);
  const Array* array = source.array();
  if (array == nullptr) return engine::copy("assignment", destination, source);
  const int extra = std::max(array->ndim() - destination.ndim(), 0);
  if (!broadcasts_to(array->shape(), Dims::filled(extra, 1) + destination.shape())) {
    fail<ValueError>("could not broadcast input array from shape {} into shape {}",
                     to_string(array->shape()), to_string(destination.shape()));
  }
  engine::copy("assignment", destination,
               extra > 0 ? squeeze(*array, Dims::range(0, extra)) : *array);
}

Array reshape(const Array& array, const Dims& shape, Order order) {
  if (order == Order::kKeep) fail<ValueError>("reshape: order 'K' is not permitted");
  Dims resolved = resolve_shape(array, shape);
  if (resolve_order(array, order) == Order::kFortran) {
    std::reverse(resolved.begin(), resolved.end());
    return transpose(reshape(transpose(array), resolved));
  }
  if (const std::optional<Dims> strides = reshaped_strides(array, resolved)) {
    return array.view(resolved, *strides, array.offset());
  }
  return reshape(copy(array), resolved);
}

Array ravel(const Array& array, Order order) {
  Array ordered = resolve_order(array, order) == Order::kFortran ? transpose(array) : array;
  if (order == Order::kKeep) ordered = transpose(array, axes_in_memory_order(array));
  return reshape(ordered.is_c_contiguous() ? ordered : copy(ordered), {-1});
}

Array tile(const Array& array, const Dims& repeats) {
  const int ndim = std::max(array.ndim(), repeats.size());
  return replicate("tile", expand_dims(array, Dims::range(0, ndim - array.ndim())),
                   Dims::filled(ndim - repeats.size(), 1) + repeats, Dims::filled(ndim, 1));
}

Array repeat(const Array& array, int64_t repeats, std::optional<int64_t> axis) {
  const Array source = axis && array.ndim() > 0 ? array : reshape(array, {-1});
  Dims inner = Dims::filled(source.ndim(), 1);
  inner[normalize_axis(axis.value_or(0), source.ndim())] = repeats;
  return replicate("repeat", source, Dims::filled(source.ndim(), 1), inner);
}

Array repeat(const Array& array, const Array& counts, std::optional<int64_t> axis) {
  if (!axis || array.ndim() == 0) return repeat(reshape(array, {-1}), counts, axis.value_or(0));
  const Dims length{array.shape()[normalize_axis(*axis, array.ndim())]};
  if (is_inexact(counts.dtype())) {
    fail<TypeError>("repeat: the counts must be integers, not {}", name_of(counts.dtype()));
  }
  if (!broadcasts_to(counts.shape(), length)) {
    fail<ValueError>("repeat: counts of shape {} need the same length as axis {} of shape {}",
                     to_string(counts.shape()), *axis, to_string(array.shape()));
  }
  if (length[0] == 0) return copy(array);
  const Array each = broadcast_to(counts, length), ends = cumsum(each, {0, Dtype::kInt64});
  const Array least = min(each, {std::nullopt, true});
  // A sum that overflows is negative on the way.
  const std::vector<int64_t> found = to_vector<int64_t>(
      concatenate({least, min(ends, {std::nullopt, true}), narrow(ends, 0, length[0] - 1, 1)}, 0,
                  {std::nullopt, Dtype::kInt64}));
  if (found[0] < 0) fail<ValueError>("repeat: the count, {}, is negative", found[0]);
  if (found[1] < 0) fail<ValueError>("repeat: the counts add up to too many elements");
  const ops::OnDevice here(array.device());
  return take(array, {searchsorted(ends, arange(0, found[2]), Side::kRight)}, axis);
}

Array roll(const Array& array, const Dims& shifts, const std::optional<Dims>& axes) {
  if (!axes) return reshape(roll(reshape(array, {-1}), shifts, Dims{0}), array.shape());
  if (shifts.size() != axes->size() && shifts.size() != 1 && axes->size() != 1) {
    fail<ValueError>("roll: shifts {} do not match axes {}", to_string(shifts), to_string(*axes));
  }
  Dims totals = Dims::filled(array.ndim(), 0);
  for (int n = 0; n < (shifts.size() == 1 ? axes->size() : shifts.size()); ++n) {
    const int axis = normalize_axis((*axes)[n % axes->size()], array.ndim());
    const int64_t length = std::max<int64_t>(array.shape()[axis], 1);
    totals[axis] = (totals[axis] + shifts[n % shifts.size()] % length + length) % length;
  }
  Array result = empty_like(array, array.dtype());
  roll_into(result, array, totals, 0);
  return result;
}

std::vector<Array> array_split(const Array& array, int64_t sections, int64_t axis) {
  if (sections <= 0) fail<ValueError>("array_split: cannot split into {} parts", sections);
  const int64_t length = array.shape()[normalize_axis(axis, array.ndim())];
  std::vector<int64_t> boundaries;
  for (int64_t n = 1; n < sections; ++n) {
    boundaries.push_back(n * (length / sections) + std::min(n, length % sections));
  }
  return split_at(array, boundaries, axis);
}

}  // namespace clarray
