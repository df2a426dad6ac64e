#include "clarray/indexing.h"

#include "clarray/manipulation.h"
#include "clarray/ufunc.h"
#include "clarray/views.h"
#include "ops/casting.h"
#include "ops/masks.h"
#include "ops/picks.h"
#include "runtime/fail.h"

namespace clarray {
namespace {

// `value` in the destination's dtype, as a number or an array that broadcasts to `shape`.
Operand values_for(const Array& destination, const Dims& shape, const Operand& value) {
  const Array* array = value.array();
  if (array == nullptr) return value.scalar()->to(destination.dtype());
  const bool fits = broadcasts_to(array->shape(), shape);
  if (fits && array->dtype() == destination.dtype()) return *array;
  const Array values(fits ? array->shape() : shape, destination.dtype(), destination.device());
  copyto(values, value, Casting::kUnsafe);
  return values;
}

// A lone mask, and values that are the same for all that it picks, as they broadcast to the view.
// Such a write needs no count.
struct MaskedWrite {
  Array mask;
  Operand values;
};

std::optional<MaskedWrite> as_masked_write(const ops::Selection& selection, const Operand& value) {
  const IndexArray* mask = selection.lone_mask();
  if (mask == nullptr || mask->indices.size() == 0) return std::nullopt;
  const Dims after = selection.after();
  const int picks_axis = value.array() != nullptr ? value.array()->ndim() - after.size() - 1 : -1;
  if (picks_axis >= 0 && value.array()->shape()[picks_axis] != 1) return std::nullopt;
  Operand values = values_for(selection.view, selection.before() + Dims{1} + after, value);
  if (const Array* array = values.array(); array != nullptr && array->ndim() > after.size()) {
    const int axis = array->ndim() - after.size();
    values = expand_dims(*array, Dims::range(axis, axis + mask->indices.ndim() - 1));
  }
  return MaskedWrite{reshape(mask->indices, selection.indexed() + Dims::filled(after.size(), 1)),
                     values};
}

}  // namespace

Array get_item(const Array& array, const std::vector<Index>& indices) {
  const ops::Selection selection = ops::select(array, indices);
  if (selection.arrays.empty()) return selection.view;
  const IndexArray* mask = selection.lone_mask();
  if (mask != nullptr && mask->indices.ndim() == selection.view.ndim() &&
      selection.view.is_c_contiguous()) {
    return ops::pack("indexing", *mask, selection.view);
  }
  return ops::Picks(selection).gather();
}

void set_item(const Array& array, const std::vector<Index>& indices, const Operand& value) {
  const ops::Selection selection = ops::select(array, indices);
  if (selection.arrays.empty()) return copyto(selection.view, value, Casting::kUnsafe);
  if (const std::optional<MaskedWrite> write = as_masked_write(selection, value)) {
    return ops::fill_where("assignment", selection.view, write->mask, write->values);
  }
  const ops::Picks picks(selection);
  picks.scatter(values_for(array, picks.shape(), value));
}

void scatter_add(const Array& array, const std::vector<Index>& indices, const Operand& value) {
  const ops::Selection selection = ops::select(array, indices);
  const Array& view = selection.view;
  if (selection.arrays.empty()) {
    add.apply({view, value}, {view});
    return;
  }
  if (array.dtype() == Dtype::kBool) fail<TypeError>("scatter_add: the array cannot be bool");
  ops::check_cast("scatter_add", value, array.dtype(), Casting::kSameKind);
  if (const std::optional<MaskedWrite> write = as_masked_write(selection, value)) {
    return ops::fill_where("scatter_add", view, write->mask, view + write->values);
  }
  const ops::Picks picks(selection);
  picks.scatter_add(values_for(array, picks.shape(), value));
}

Array take(const Array& array, const IndexArray& indices, std::optional<int64_t> axis,
           const std::optional<Array>& out) {
  if (!axis || array.ndim() == 0) return take(reshape(array, {-1}), indices, axis.value_or(0), out);
  if (is_inexact(indices.indices.dtype())) {
    fail<TypeError>("take: indices must be integers, not {}", name_of(indices.indices.dtype()));
  }
  std::vector<Index> expression(normalize_axis(*axis, array.ndim()), Slice{});
  expression.emplace_back(ops::is_mask(indices)
                              ? IndexArray{engine::copy_as(indices.indices, Dtype::kUInt8)}
                              : indices);
  return ops::deliver("take", get_item(array, expression), out);
}

Array take_along_axis(const Array& array, const Array& indices, std::optional<int64_t> axis) {
  if (!axis) return take_along_axis(reshape(array, {-1}), indices, 0);
  const int along = normalize_axis(*axis, array.ndim());
  if (!is_integer(indices.dtype())) {
    fail<IndexError>("take_along_axis: indices must be integers, not {}", name_of(indices.dtype()));
  }
  if (indices.ndim() != array.ndim()) {
    fail<ValueError>("take_along_axis: the array, {}, and the indices, {}, differ in dimensions",
                     to_string(array.shape()), to_string(indices.shape()));
  }
  Dims shape = indices.shape();
  for (int other = 0; other < shape.size(); ++other) {
    const int64_t length = array.shape()[other];
    if (other == along || length == 1 || length == shape[other]) continue;
    if (shape[other] != 1) {
      fail<IndexError>("take_along_axis: shapes {} and {} do not broadcast outside axis {}",
                       to_string(array.shape()), to_string(indices.shape()), along);
    }
    shape[other] = length;
  }
  Dims source = shape;
  source[along] = array.shape()[along];
  return ops::gather(broadcast_to(array, source), indices, shape, source[along], shape[along],
                     shape.slice(along + 1, shape.size()).product());
}

}  // namespace clarray
