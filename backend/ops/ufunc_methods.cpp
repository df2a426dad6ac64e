// `reduce`, `accumulate` and `reduceat`.
#include "clarray/ufunc_methods.h"

#include "clarray/creation.h"
#include "clarray/manipulation.h"
#include "clarray/scan.h"
#include "clarray/views.h"
#include "ops/casting.h"
#include "ops/on_device.h"
#include "ops/reduction.h"
#include "ops/scanner.h"
#include "ops/ufunc_code.h"
#include "ops/ufunc_folds.h"
#include "runtime/fail.h"
#include "runtime/kernel_files.h"

namespace clarray {
namespace {

using ops::Passing;

// One call of a method: its name in messages, and its dtypes.
struct Fold {
  Fold(const Ufunc& folded, std::string_view method, const Array& array, const FoldOptions& options)
      : ufunc(folded), op(fmt::format("{}.{}", ufunc.name, method)), out(options.out) {
    if (ufunc.arity != 2 || ufunc.result_count() != 1) {
      fail<ValueError>("{}: needs a ufunc with two operands and one result", op);
    }
    if (options.dtype || &ufunc == &add || &ufunc == &multiply) {
      dtype = ops::total_dtype(array, options.dtype, out);
    } else {
      dtype = ufunc.loop_for({out.value_or(array), array}).inputs[0];
    }
    const std::optional<UfuncLoop> found = ufunc.loop_in(dtype);
    if (!found || found->inputs[1] != dtype || found->outputs[0] != dtype) {
      fail<TypeError>("{}: the operands and the result cannot all be {}", op, name_of(dtype));
    }
    if (dtype != Dtype::kBool) ops::check_keeps_parts(op, array.dtype(), dtype);
    loop = *ufunc.loop_in(ufunc.is_reorderable() ? ops::widened(dtype) : dtype);
  }

  Dtype computed() const { return loop.inputs[0]; }

  // `array`, contiguous and in the dtype of the loop.
  Array terms(const Array& array) const { return engine::contiguous_as(array, computed()); }

  int axis_of(const Array& array, int64_t axis) const {
    if (array.ndim() == 0) fail<TypeError>("{}: a 0-d array has no axis", op);
    return normalize_axis(axis, array.ndim());
  }

  Array deliver(const Array& totals) const {
    if (!out && totals.dtype() != dtype) return engine::copy_as(totals, dtype);
    return ops::deliver(ufunc.name, totals, out, Casting::kUnsafe);
  }

  const Ufunc& ufunc;
  std::string op;
  std::optional<Array> out;
  Dtype dtype;
  UfuncLoop loop;  // in which a reorderable ufunc takes float16 as float32
};

// The type of a running total, which is at least a word.
std::string total_type(Dtype dtype) { return is_inexact(dtype) ? "T" : "U"; }

const engine::BodyPtr& reduce_body(const Fold& fold, bool is_masked) {
  const Dtype dtype = fold.computed();
  const std::string name = fmt::format("{}_reduce{:d}", fold.ufunc.name, is_masked);
  return ops::builtin_body(ops::typed_name(name, dtype), [&] {
    ops::Recipe recipe = ops::ufunc_function(fold.ufunc, fold.loop);
    dialect::Body& body = recipe.body;
    body.source += runtime::kernel_file("reductions/fold.cl");
    body.parameters = {{dtype, Passing::kInput}};
    if (is_masked) body.parameters.push_back({Dtype::kBool, Passing::kInput});
    body.parameters.push_back({dtype, Passing::kOutput});
    body.accumulator_bytes = std::max(itemsize(dtype), 4);
    recipe.macros.insert(recipe.macros.end(), {{"A", total_type(dtype)},
                                               {"INPUTS", is_masked ? "T x, uchar counts" : "T x"},
                                               {"START", "NEUTRAL"},
                                               {"TERM", is_masked ? "counts ? x : NEUTRAL" : "x"},
                                               {"FOLD", "LOCAL(apply)(a, b, site)"},
                                               {"RESULT", "a"}});
    return recipe;
  });
}

Array reduce_in_parallel(const Fold& fold, const Array& array, const ops::ReducedAxes& axes,
                         const UfuncReduceOptions& options) {
  const Array totals(axes.result_shape(), options.initial ? fold.computed() : fold.dtype);
  std::vector<Operand> operands = {array};
  if (options.where) operands.emplace_back(broadcast_to(*options.where, array.shape()));
  operands.emplace_back(axes.aligned(totals));
  engine::submit(fold.ufunc.name, {reduce_body(fold, options.where.has_value()), array.shape(),
                                   std::move(operands), axes.set()});
  if (!options.initial) return totals;
  const Array first({}, fold.dtype);
  engine::copy(fold.ufunc.name, first, *options.initial);
  return fold.ufunc(first, totals);
}

Array reduce_in_order(const Fold& fold, const Array& array, const ops::ReducedAxes& axes,
                      const UfuncReduceOptions& options) {
  const Dims reduced = without(Dims::range(0, array.ndim()), ~axes.set());
  if (reduced.size() > 1 || options.where) {
    fail<ValueError>("{}: the order of the terms matters, so it takes one axis and no `where`",
                     fold.op);
  }
  const Array terms = fold.terms(reduced.empty() ? expand_dims(array, {0}) : array);
  const int axis = reduced.empty() ? 0 : static_cast<int>(reduced[0]);
  Dims shape = terms.shape();
  const int64_t length = std::exchange(shape[axis], 1);
  const Array totals(shape, fold.dtype);
  engine::copy(fold.ufunc.name, totals,
               options.initial ? *options.initial : narrow(terms, axis, 0, 1));
  ops::RangeFold{fold.ufunc, fold.loop, terms, totals, axis, options.initial ? 0 : 1, length}
      .in_order();
  return reshape(totals, axes.result_shape());
}

// `terms` is contiguous and not empty.
Array scan_in_parallel(const Fold& fold, const Array& terms, int axis) {
  const Dims& shape = terms.shape();
  const ops::Rows rows{shape.slice(0, axis).product(), shape[axis],
                       shape.slice(axis + 1, shape.size()).product()};
  if (ops::is_better_transposed(rows, terms.device())) {
    const Array turned = engine::contiguous(swapaxes(terms, axis, -1));
    return engine::contiguous(swapaxes(scan_in_parallel(fold, turned, terms.ndim() - 1), axis, -1));
  }
  const Dtype dtype = fold.computed();
  const auto make_recipe = [&] {
    ops::Recipe recipe = ops::ufunc_function(fold.ufunc, fold.loop);
    recipe.macros.insert(recipe.macros.end(),
                         {{"ACC", total_type(dtype)},
                          {"IDENTITY", "((ACC)NEUTRAL)"},
                          {"COMBINE(a, b)", "((ACC)LOCAL(apply)(a, b, 0))"},
                          {"TERM(i)", "(ACC)" + dialect::load(dtype, "input", "i")},
                          {"EMIT(i, total)", "output[i] = (T)(total)"},
                          {"IS_COMPENSATED", "0"},
                          {"IS_SCALED", "0"}});
    return recipe;
  };
  const ops::Terms kind{ops::typed_name(fmt::format("{}_accumulate", fold.ufunc.name), dtype),
                        dtype, dtype, std::max(itemsize(dtype), 4), make_recipe};
  Array running(shape, dtype);
  ops::with_team(terms.device(), kind.name, [&](ops::Team team) {
    ops::Scanner(fold.ufunc.name, kind, terms, Array({0}, dtype), rows, team).emit(running);
  });
  return running;
}

void check_starts(const Fold& fold, const IndexArray& starts, int64_t length) {
  const Array& indices = starts.indices;
  if (!is_integer(indices.dtype())) {
    fail<TypeError>("{}: indices must be integers, not {}", fold.op, name_of(indices.dtype()));
  }
  if (indices.ndim() != 1) {
    fail<ValueError>("{}: the indices must have one axis, not shape {}", fold.op,
                     to_string(indices.shape()));
  }
  if (starts.range && (starts.range->first < 0 || starts.range->second >= length)) {
    fail<IndexError>("{}: index {} is out of bounds for [0, {})", fold.op,
                     starts.range->first < 0 ? starts.range->first : starts.range->second, length);
  }
}

}  // namespace

Array ufunc_reduce(const Ufunc& ufunc, const Array& array, const UfuncReduceOptions& options) {
  const Fold fold(ufunc, "reduce", array, options);
  const ops::OnDevice on_device(array.device());
  const ops::ReducedAxes axes(fold.op, array.shape(), options.axes, options.keepdims);
  ops::check_mask(fold.op, options.where);
  ops::check_number(fold.op, "initial", options.initial);
  if (!options.initial && !ufunc.has_identity()) {
    if (options.where) fail<ValueError>("{}: has no identity, so `where` needs `initial`", fold.op);
    axes.require_terms();
  }
  return fold.deliver(ufunc.is_reorderable() ? reduce_in_parallel(fold, array, axes, options)
                                             : reduce_in_order(fold, array, axes, options));
}

Array ufunc_accumulate(const Ufunc& ufunc, const Array& array, int64_t axis,
                       const FoldOptions& options) {
  const Fold fold(ufunc, "accumulate", array, options);
  const int along = fold.axis_of(array, axis);
  if (&ufunc == &add) return cumsum(array, {axis, options.dtype, options.out});
  if (&ufunc == &multiply) return cumprod(array, {axis, options.dtype, options.out});
  const ops::OnDevice on_device(array.device());
  if (array.size() == 0) return fold.deliver(Array(array.shape(), fold.dtype));
  const Array terms = fold.terms(array), first = narrow(terms, along, 0, 1);
  const Array running = ufunc.is_reorderable() ? scan_in_parallel(fold, terms, along)
                                               : Array(terms.shape(), fold.dtype);
  if (!ufunc.is_reorderable()) {
    ops::RangeFold{ufunc, fold.loop, terms, copy(first), along, 1, terms.shape()[along]}.in_order(
        running);
  }
  // A scan would give hypot(0, x) for it, which lacks the sign.
  engine::copy(ufunc.name, narrow(running, along, 0, 1), first);
  return fold.deliver(running);
}

Array ufunc_reduceat(const Ufunc& ufunc, const Array& array, const IndexArray& starts, int64_t axis,
                     const FoldOptions& options) {
  const Fold fold(ufunc, "reduceat", array, options);
  const int along = fold.axis_of(array, axis);
  const int64_t length = array.shape()[along], count = starts.indices.size();
  check_starts(fold, starts, length);
  const ops::OnDevice on_device(array.device());
  const Array terms = fold.terms(array), firsts = engine::copy_as(starts.indices, Dtype::kInt64);
  // A negative index on the device must be a fault too, and not count from the end.
  const IndexArray picked =
      starts.range ? starts : IndexArray{where(firsts < 0, firsts - length, firsts)};
  const Array totals = take(terms, picked, along);
  if (count == 0) return fold.deliver(totals);
  const Array ends = full({count}, length, Dtype::kInt64);
  engine::copy(ufunc.name, narrow(ends, 0, 0, count - 1), narrow(firsts, 0, 1, count - 1));
  const ops::RangeFold ranges{ufunc, fold.loop, terms, totals, along, firsts + 1, ends};
  ufunc.is_reorderable() ? ranges.by_blocks() : ranges.in_order();
  return fold.deliver(totals);
}

}  // namespace clarray
