#include "clarray/manipulation.h"

#include <cstdlib>

#include "clarray/promotion.h"
#include "clarray/views.h"
#include "engine/command.h"
#include "ops/casting.h"
#include "runtime/fail.h"

namespace clarray {
namespace {

Dims resolve_shape(const Array& array, Dims shape) {
  const Dims asked = shape;
  int64_t* unknown = std::find_if(shape.begin(), shape.end(), [](int64_t n) { return n < 0; });
  const bool has_unknown = unknown != shape.end();
  if (has_unknown) *unknown = 1;
  const bool valid = std::none_of(shape.begin(), shape.end(), [](int64_t n) { return n < 0; });
  const int64_t known = valid ? checked_size(shape, array.dtype()) : 0;
  if (has_unknown && known > 0) *unknown = array.size() / known;
  if ((has_unknown && known == 0) || shape.product() != array.size()) {
    fail<ValueError>("cannot reshape an array of shape {}, size {}, into shape {}",
                     to_string(array.shape()), array.size(), to_string(asked));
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

Dims joined_shape(const std::vector<Array>& arrays, int axis) {
  Dims shape = arrays[0].shape();
  for (size_t i = 1; i < arrays.size(); ++i) {
    const Dims& other = arrays[i].shape();
    const AxisSet joined = AxisSet().set(axis);
    if (other.size() != shape.size() || without(other, joined) != without(shape, joined)) {
      fail<ValueError>("concatenate: shapes {} and {}, of arrays 0 and {}, differ outside axis {}",
                       to_string(arrays[0].shape()), to_string(other), i, axis);
    }
    shape[axis] += other[axis];
    checked_size(shape, Dtype::kInt8);  // before the next sum can overflow
  }
  return shape;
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

Array concatenate(const std::vector<Array>& arrays, std::optional<int64_t> axis,
                  const JoinOptions& options) {
  if (arrays.empty()) fail<ValueError>("concatenate: needs at least one array");
  if (!axis) {
    std::vector<Array> flat;
    flat.reserve(arrays.size());
    for (const Array& array : arrays) flat.push_back(reshape(array, {-1}));
    return concatenate(flat, 0, options);
  }
  if (arrays[0].ndim() == 0) fail<ValueError>("concatenate: 0-d arrays cannot be concatenated");
  if (options.out && options.dtype) fail<TypeError>("concatenate: give `out` or `dtype`, not both");
  const int along = normalize_axis(*axis, arrays[0].ndim());
  const Dims shape = joined_shape(arrays, along);
  if (options.out && options.out->shape() != shape)
    refuse_output("concatenate", shape, *options.out);
  const Dtype dtype = options.out
                          ? options.out->dtype()
                          : options.dtype.value_or(result_type({arrays.begin(), arrays.end()}));
  // One part's copy must not overwrite a later part, nor a failure leave `out` half written.
  bool direct = options.out.has_value();
  for (const Array& array : arrays) {
    ops::check_cast("concatenate", array.dtype(), dtype, options.casting);
    direct = direct && !may_overlap(array, *options.out) && array.device() == options.out->device();
  }
  const Array result = direct ? *options.out : Array(shape, dtype, arrays[0].device());
  int64_t start = 0;
  for (const Array& array : arrays) {
    engine::copy("concatenate", narrow(result, along, start, array.shape()[along]), array);
    start += array.shape()[along];
  }
  if (options.out && !direct) engine::copy("concatenate", *options.out, result);
  return options.out.value_or(result);
}

Array stack(const std::vector<Array>& arrays, int64_t axis, const JoinOptions& options) {
  std::vector<Array> expanded;
  expanded.reserve(arrays.size());
  for (const Array& array : arrays) {
    if (array.shape() != arrays[0].shape()) {
      fail<ValueError>("stack: all arrays must have one shape, not {} and {}",
                       to_string(arrays[0].shape()), to_string(array.shape()));
    }
    expanded.push_back(expand_dims(array, {axis}));
  }
  return concatenate(expanded, axis, options);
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

}  // namespace clarray
