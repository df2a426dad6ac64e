#include "clarray/sort.h"

#include "clarray/indexing.h"
#include "clarray/manipulation.h"
#include "clarray/promotion.h"
#include "clarray/views.h"
#include "ops/bits.h"
#include "ops/edges.h"
#include "ops/radix_sort.h"
#include "runtime/fail.h"
#include "runtime/kernel_files.h"

namespace clarray {
namespace {

using ops::Passing;

Array bits_of_part(const Array& array, Part part) { return as_bits(part_of(array, part)); }

// The start of a body that compares elements of any dtype. T holds the bits of one part.
ops::Recipe compare_keys(Dtype dtype, Direction direction) {
  ops::Recipe recipe = ops::sort_keys(real_dtype(dtype), direction);
  if (is_complex(dtype)) recipe.body.source += runtime::kernel_file("sort/complex_keys.cl");
  return recipe;
}

// Unsigned keys for `lexsort`. One holds both parts of a complex64.
std::vector<Array> complex_keys(std::string_view op, const Array& array, Direction direction) {
  const Dtype dtype = array.dtype();
  const int count = itemsize(dtype) / itemsize(Dtype::kUInt64);
  const char* name = direction == Direction::kAscending ? "keys" : "keys_down";
  const engine::BodyPtr& body = ops::builtin_body(ops::typed_name(name, dtype), [&] {
    ops::Recipe recipe = compare_keys(dtype, direction);
    recipe.body.parameters.assign(2, {recipe.dtype, Passing::kInput});
    recipe.body.parameters.resize(2 + count, {Dtype::kUInt64, Passing::kOutput});
    recipe.macros.emplace_back("WORDS", std::to_string(count));
    return recipe;
  });
  std::vector<Operand> operands{bits_of_part(array, Part::kReal),
                                bits_of_part(array, Part::kImaginary)};
  std::vector<Array> keys;
  for (int n = 0; n < count; ++n) {
    operands.emplace_back(keys.emplace_back(array.shape(), Dtype::kUInt64, array.device()));
  }
  engine::submit(op, {body, array.shape(), std::move(operands)});
  return keys;
}

// As in NumPy, a 0-d array has an order, but cannot be sorted.
Array sort_along(std::string_view op, const Array& array, std::optional<int64_t> axis,
                 bool gives_order, Direction direction, const std::vector<int64_t>& kth = {}) {
  if (!axis || (gives_order && array.ndim() == 0)) {
    return sort_along(op, reshape(array, {-1}), axis.value_or(0), gives_order, direction, kth);
  }
  const int along = normalize_axis(*axis, array.ndim());
  if (array.size() == 0) {
    return {array.shape(), gives_order ? Dtype::kInt64 : array.dtype(), array.device()};
  }
  const int64_t length = array.shape()[along];
  for (const int64_t place : kth) {
    if (place >= -length && place < length) continue;
    fail<ValueError>("{}: kth, {}, is out of bounds for axis {} with size {}", op, place, along,
                     length);
  }
  if (is_complex(array.dtype())) {
    const Array order = lexsort(complex_keys(op, array, direction), along);
    return gives_order ? order : take_along_axis(array, order, along);
  }
  if (along == array.ndim() - 1) {
    std::optional<int64_t> only_kth;
    if (kth.size() == 1) only_kth = (kth[0] + length) % length;
    return ops::sort_rows(op, engine::contiguous(array), gives_order, direction, only_kth);
  }
  const Array sorted = sort_along(op, swapaxes(array, along, -1), -1, gives_order, direction, kth);
  return engine::contiguous(swapaxes(sorted, along, -1));
}

// NumPy makes an array of a number, so a weak one has its widest dtype.
Array as_array(const Operand& values, int device) {
  if (values.array() != nullptr) return *values.array();
  const Scalar& value = *values.scalar();
  Dtype dtype = value.dtype();
  if (value.is_weak() && (is_float(dtype) || (is_integer(dtype) && !value.fits(dtype)))) {
    dtype =
        is_integer(dtype) && value.fits(Dtype::kUInt64) ? Dtype::kUInt64 : default_float(device);
  }
  if (value.is_weak() && is_complex(dtype)) dtype = complex_holding(default_float(device));
  Array array({}, dtype, device);
  engine::copy("searchsorted", array, value);
  return array;
}

}  // namespace

Array sort(const Array& array, std::optional<int64_t> axis, Direction direction) {
  return sort_along("sort", array, axis, false, direction);
}

Array argsort(const Array& array, std::optional<int64_t> axis, Direction direction) {
  return sort_along("argsort", array, axis, true, direction);
}

Array lexsort(const std::vector<Array>& keys, int64_t axis) {
  if (keys.empty()) fail<TypeError>("lexsort: there must be at least one key");
  const Dims& shape = keys[0].shape();
  for (const Array& key : keys) {
    if (key.shape() == shape) continue;
    fail<ValueError>("lexsort: the keys have different shapes, {} and {}", to_string(shape),
                     to_string(key.shape()));
  }
  Array order = argsort(keys[0], axis);
  if (order.size() <= 1) return reshape(order, shape);
  for (size_t n = 1; n < keys.size(); ++n) {
    order = take_along_axis(order, argsort(take_along_axis(keys[n], order, axis), axis), axis);
  }
  return order;
}

Array partition(const Array& array, const std::vector<int64_t>& kth, std::optional<int64_t> axis,
                Direction direction) {
  return sort_along("partition", array, axis, false, direction, kth);
}

Array argpartition(const Array& array, const std::vector<int64_t>& kth, std::optional<int64_t> axis,
                   Direction direction) {
  return sort_along("argpartition", array, axis, true, direction, kth);
}

Array searchsorted(const Array& sorted, const Operand& values, Side side,
                   const std::optional<Array>& sorter) {
  if (sorted.ndim() != 1) {
    fail<ValueError>("searchsorted: the sorted array must have one axis, not shape {}",
                     to_string(sorted.shape()));
  }
  if (sorter) {
    if (!is_integer(sorter->dtype())) {
      fail<TypeError>("searchsorted: the sorter must hold integers, not {}",
                      name_of(sorter->dtype()));
    }
    if (sorter->shape() != sorted.shape()) {
      fail<ValueError>("searchsorted: the sorter has shape {}, but the array has shape {}",
                       to_string(sorter->shape()), to_string(sorted.shape()));
    }
    return searchsorted(take(sorted, {*sorter}), values, side);
  }
  const Array sought = as_array(values, sorted.device());
  const Dtype dtype = result_type({sorted, sought});
  const engine::BodyPtr& body = ops::builtin_body(ops::typed_name("search", dtype), [&] {
    ops::Recipe recipe = compare_keys(dtype, Direction::kAscending);
    recipe.body.source += runtime::kernel_file("sort/search.cl");
    std::vector<dialect::Parameter>& parameters = recipe.body.parameters;
    parameters = {{recipe.dtype, Passing::kRawInput}, {recipe.dtype, Passing::kInput}};
    if (is_complex(dtype)) parameters.insert(parameters.end(), {parameters[0], parameters[1]});
    parameters.insert(parameters.end(),
                      {{Dtype::kBool, Passing::kInput}, {Dtype::kInt64, Passing::kOutput}});
    recipe.macros.emplace_back("IS_COMPLEX", ops::flag(is_complex(dtype)));
    return recipe;
  });
  const Array table = engine::as_dtype(sorted, dtype), keys = engine::as_dtype(sought, dtype);
  Array places(sought.shape(), Dtype::kInt64, sorted.device());
  engine::KernelCommand command{body, places.shape()};
  std::vector<Operand>& operands = command.operands;
  if (is_complex(dtype)) {
    for (const Part part : {Part::kReal, Part::kImaginary}) {
      operands.insert(operands.end(), {bits_of_part(table, part), bits_of_part(keys, part)});
    }
  } else {
    operands = {as_bits(table), as_bits(keys)};
  }
  operands.insert(operands.end(), {side == Side::kRight, places});
  command.geometry.steps = ops::search_steps(places.size(), sorted.size());
  engine::submit("searchsorted", std::move(command));
  return places;
}

}  // namespace clarray
