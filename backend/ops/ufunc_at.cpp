// `ufunc.at`. A stable sort brings the picks of each position together, in their order, and the
// first of them folds their values and writes the total.
#include "clarray/creation.h"
#include "clarray/manipulation.h"
#include "clarray/sort.h"
#include "clarray/ufunc_methods.h"
#include "clarray/views.h"
#include "ops/on_device.h"
#include "ops/picks.h"
#include "ops/reduction.h"
#include "ops/ufunc_folds.h"
#include "runtime/fail.h"

namespace clarray {
namespace {

Array as_array(const Operand& values, Dtype dtype) {
  if (values.array() == nullptr) return full({}, *values.scalar(), dtype);
  return engine::as_dtype(*values.array(), dtype);
}

bool is_sum(const Ufunc& ufunc) { return &ufunc == &add || &ufunc == &subtract; }

// Whether it changes no more than rounding errors to cast the values to the array's dtype first.
bool may_cast_first(const Ufunc& ufunc, const UfuncLoop& loop, Dtype array, Dtype values) {
  if (!is_sum(ufunc) && !ufunc.is_reorderable()) return false;
  if (is_sum(ufunc) && is_integer(array) && !is_inexact(values)) return true;  // both wrap alike
  const Dtype computed = loop.inputs[0];
  return computed == array || (is_inexact(array) && kind_of(computed) == kind_of(array));
}

Operand cast_to(const Operand& values, Dtype dtype) {
  if (values.array() == nullptr) return values.scalar()->to(dtype);
  return as_array(values, dtype);
}

// A weak integer wraps, so that `add.at(unsigned, indices, -1)` counts down as in NumPy.
Operand wrapped(const Operand& term, Dtype array) {
  const bool wraps = term.is_weak() && is_integer(term.dtype()) && is_integer(array) &&
                     term.scalar()->fits(Dtype::kInt64);
  return wraps ? term.scalar()->to(Dtype::kInt64).to(array) : term;
}

}  // namespace

void ops::Picks::fold(const Ufunc& ufunc, const UfuncLoop& loop,
                      const std::optional<Operand>& values) const {
  const Operand is_safe = all_in_range();
  const Array given = engine::copy_as(ravel(indices_), Dtype::kInt64);
  const Array positions = where((given < 0) & (given >= -extent_), given + extent_, given);
  const Array keys = extent_ <= UINT32_MAX ? engine::copy_as(positions, Dtype::kUInt32) : positions;
  const IndexArray order{argsort(keys)};
  const Array sorted_keys = take(keys, order), sorted_positions = take(positions, order);

  const int axis = before_.size();
  const int64_t count = indices_.size();
  const bool by_blocks = ufunc.is_reorderable() && loop.inputs[0] == widened(view_.dtype());
  const Array all_terms = broadcast_to(as_array(values.value_or(false), loop.inputs[1]), shape());
  const Array terms = take(reshape(all_terms, before_ + Dims{count} + after_), order, axis);
  const int64_t step = by_blocks ? count : terms_in_a_launch(view_.device());
  for (int64_t first = 0; first < count; first += step) {
    const int64_t length = std::min(step, count - first);
    Picks part = *this;
    part.indices_ = narrow(sorted_positions, 0, first, length);
    const Array own_keys = narrow(sorted_keys, 0, first, length), places = arange(0, length);
    const Array leads = searchsorted(own_keys, own_keys) == places;
    const Array ends = where(leads, searchsorted(own_keys, own_keys, Side::kRight), 0);
    const Array totals = as_array(part.gather(), by_blocks ? loop.inputs[0] : view_.dtype());
    const RangeFold ranges{ufunc,  loop, engine::contiguous(narrow(terms, axis, first, length)),
                           totals, axis, places,
                           ends};
    by_blocks ? ranges.by_blocks() : ranges.in_order();
    part.push(part.aligned(leads & is_safe), as_array(totals, view_.dtype()));
  }
}

void ufunc_at(const Ufunc& ufunc, const Array& array, const std::vector<Index>& indices,
              const std::optional<Operand>& given) {
  const std::optional<Operand> values =
      given && is_sum(ufunc) ? wrapped(*given, array.dtype()) : given;
  if (ufunc.result_count() != 1 || ufunc.arity != (values ? 2 : 1)) {
    fail<ValueError>("{}.at: needs one result, and values if and only if there are two operands",
                     ufunc.name);
  }
  const ops::OnDevice on_device(array.device());
  const ops::Selection selection = ops::select(array, indices);
  std::vector<Operand> operands = {selection.view};
  if (values) operands.push_back(*values);
  if (selection.arrays.empty()) {
    ufunc.apply(operands, {selection.view, std::nullopt, Casting::kUnsafe});
    return;
  }
  const Dtype dtype = array.dtype();
  const UfuncLoop loop = ufunc.loop_for(operands);
  const bool casts_first = values && may_cast_first(ufunc, loop, dtype, values->dtype());
  const std::optional<Operand> terms = casts_first ? cast_to(*values, dtype) : values;
  if (casts_first && dtype != Dtype::kBool && is_sum(ufunc)) {
    return scatter_add(array, indices, &ufunc == &add ? *terms : negative(*terms));
  }

  const ops::Picks picks(selection);
  if (terms && terms->array() != nullptr &&
      !broadcasts_to(terms->array()->shape(), picks.shape())) {
    fail<ValueError>("{}.at: values of shape {} do not broadcast to the selection's, {}",
                     ufunc.name, to_string(terms->array()->shape()), to_string(picks.shape()));
  }
  if (picks.shape().product() == 0) return;
  if (casts_first && itemsize(dtype) == 4 && (&ufunc == &maximum || &ufunc == &minimum)) {
    return picks.scatter_extreme(*terms, &ufunc == &maximum);
  }
  picks.fold(ufunc, casts_first ? *ufunc.loop_in(ops::widened(dtype)) : loop, terms);
}

}  // namespace clarray
