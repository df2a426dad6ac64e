#include "ops/reduction.h"

#include "clarray/promotion.h"
#include "clarray/ufunc.h"
#include "clarray/views.h"
#include "dialect/spelling.h"
#include "ops/builtin.h"
#include "ops/casting.h"
#include "runtime/fail.h"
#include "runtime/kernel_files.h"

namespace clarray {
namespace ops {

ReducedAxes::ReducedAxes(std::string_view op, const Dims& shape, const std::optional<Dims>& axes,
                         bool keepdims)
    : op_(op), shape_(shape), keepdims_(keepdims) {
  // NumPy lets a 0-d array be reduced over axis 0 or -1.
  const bool whole = !axes || (shape.empty() && (*axes == Dims{0} || *axes == Dims{-1}));
  set_ = to_set(whole ? Dims::range(0, shape.size()) : normalize_axes(op, *axes, shape.size()));
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (!set_[axis] || keepdims) result_shape_.push_back(set_[axis] ? 1 : shape[axis]);
  }
}

Array ReducedAxes::aligned(const Array& result) const {
  if (result.shape() != result_shape_) refuse_output(op_, result_shape_, result);
  return keepdims_ ? result : expand_dims(result, without(Dims::range(0, shape_.size()), ~set_));
}

void ReducedAxes::require_terms() const {
  if (terms() > 0) return;
  fail<ValueError>("{}: a zero-size array of shape {} has no value to give", op_,
                   to_string(shape_));
}

Dtype total_dtype(const Array& array, std::optional<Dtype> dtype, const std::optional<Array>& out) {
  if (dtype) return *dtype;
  if (out) return result_type({array, *out});
  if (is_inexact(array.dtype())) return array.dtype();
  return kind_of(array.dtype()) == Kind::kUnsigned ? Dtype::kUInt64 : Dtype::kInt64;
}

std::string Filter::name(std::string_view plain, Dtype dtype) const {
  std::string name(skips_nan ? "nan" : "");
  return typed_name(name.append(plain).append(has_mask ? "_where" : ""), dtype);
}

Recipe Filter::added_to(Recipe recipe) const {
  std::vector<dialect::Parameter>& parameters = recipe.body.parameters;
  if (has_mask) parameters.insert(parameters.begin() + 1, {Dtype::kBool, Passing::kInput});
  const char* is_number = is_complex(recipe.dtype) ? "!COMPLEX(isnan)(x)" : "!isnan(x)";
  recipe.macros.insert(
      recipe.macros.end(),
      {{"INPUTS", has_mask ? "T x, uchar mask" : "T x"},
       {"KEEPS", fmt::format("({} & {})", has_mask ? "mask" : "1", skips_nan ? is_number : "1")}});
  return recipe;
}

Reduction::Reduction(std::string_view name, const Array& array, const ReduceOptions& options)
    : op_(name.substr(options.skips_nan ? 0 : std::string_view("nan").size())),
      array_(array),
      options_(options),
      axes_(op_, array.shape(), options.axes, options.keepdims) {
  check_mask(op_, options.mask);
  check_number(op_, "initial", options.initial);
  if (options.mask && !broadcasts_to(options.mask->shape(), array.shape())) {
    fail<ValueError>("{}: `where`, of shape {}, does not broadcast to the array's shape {}", op_,
                     to_string(options.mask->shape()), to_string(array.shape()));
  }
}

Filter Reduction::filter() const {
  return {options_.skips_nan && is_inexact(array_.dtype()), options_.mask.has_value()};
}

ReduceOptions Reduction::masking_nan() const {
  ReduceOptions masked = options_;
  if (!filter().skips_nan) return masked;
  const Array is_number = equal(array_, array_);
  masked.mask = masked.mask ? *masked.mask & is_number : is_number;
  return masked;
}

Array Reduction::run(const engine::BodyPtr& body, Dtype result_dtype,
                     std::vector<Operand> extra) const {
  Array result =
      options_.out ? *options_.out : Array(axes_.result_shape(), result_dtype, array_.device());
  if (options_.mask) extra.insert(extra.begin(), *options_.mask);
  extra.insert(extra.begin(), array_);
  extra.emplace_back(axes_.aligned(result));
  engine::submit(op_, {body, array_.shape(), std::move(extra), axes_.set()});
  return result;
}

Array Reduction::finish(const Array& value, Dtype dtype) const {
  if (!options_.out && value.dtype() != dtype) return engine::copy_as(value, dtype);
  return deliver(op_, value, options_.out, Casting::kUnsafe);
}

std::pair<Dtype, Dtype> average_dtypes(const Array& array, const ReduceOptions& options) {
  const Dtype natural = is_inexact(array.dtype()) ? array.dtype() : default_float(array.device());
  const Dtype result = options.dtype.value_or(natural);
  return {result, widened(is_inexact(result) ? result : natural)};
}

dialect::Body reduction_of(Dtype dtype, std::initializer_list<std::string_view> fields) {
  dialect::Body body;
  // x86 passes up to 16 bytes of floats in pairs, which a loop cannot be vectorised around.
  const int padding = std::max(16 / itemsize(dtype) + 1 - static_cast<int>(fields.size()), 1);
  body.accumulator_bytes = (static_cast<int>(fields.size()) + padding) * itemsize(dtype);
  body.source = "typedef struct {\n";
  for (const std::string_view field : fields) {
    body.source += fmt::format("  T {};\n", field);
    body.accumulator_fields.emplace_back(dialect::value_type(dtype), field);
  }
  body.source += fmt::format("#if CLARRAY_CPU\n  T unused[{}];\n#endif\n}} LOCAL(acc);\n", padding);
  return body;
}

dialect::Body moments(Dtype dtype) {
  dialect::Body body = reduction_of(dtype, {"count", "origin", "mean", "squares"});
  body.source += runtime::kernel_file("reductions/moments.cl");
  return body;
}

}  // namespace ops

namespace {

using ops::Filter;
using ops::Passing;
using ops::Reduction;
using ops::widened;

// The macros of kernels/reductions/fold.cl. If there are two inputs, a term is their product.
struct Fold {
  std::string_view name;
  std::string_view start;  // or "LOWEST" or "HIGHEST"
  std::string_view fold, bool_fold, complex_fold;
  std::string_view result = "a";
  int inputs = 1;
};

constexpr Fold kSum{"sum", "0", "a + b", "a | b", "a + b"};
constexpr Fold kProd{"prod", "1", "a * b", "a & b", "COMPLEX(multiply)(a, b)"};
constexpr Fold kAny{"any", "0", "", "a | b"};
constexpr Fold kAll{"all", "1", "", "a & b"};
constexpr Fold kMin{"min", "HIGHEST", "(T)a < (T)b || a != a ? a : b", "a & b",
                    "COMPLEX(minimum)(a, b)"};
constexpr Fold kMax{"max", "LOWEST", "(T)a > (T)b || a != a ? a : b", "a | b",
                    "COMPLEX(maximum)(a, b)"};
constexpr Fold kLeastNumber{"nanmin", "NAN", "a < b || b != b ? a : b", "",
                            "COMPLEX(isnan)(b) | COMPLEX(less_equal)(a, b) ? a : b"};
constexpr Fold kGreatestNumber{"nanmax", "NAN", "a > b || b != b ? a : b", "",
                               "COMPLEX(isnan)(b) | COMPLEX(less_equal)(b, a) ? a : b"};
constexpr Fold kMean{"mean", "0", "a + b", "", "a + b", "a / (T)site->reduce_size"};
constexpr Fold kSumProducts{"sum_products", "0", "a + b", "a | b", "a + b", "a", 2};

std::string fold_code(const Fold& fold, Dtype dtype) {
  if (dtype == Dtype::kBool) return std::string(fold.bool_fold);
  return std::string(is_complex(dtype) ? fold.complex_fold : fold.fold);
}

const engine::BodyPtr& fold_body(const Fold& fold, Dtype dtype, Filter filter = {}) {
  return ops::builtin_body(filter.name(fold.name, dtype), [&] {
    dialect::Body body;
    body.source = runtime::kernel_file("reductions/fold.cl");
    body.parameters.assign(fold.inputs, {dtype, Passing::kInput});
    body.parameters.push_back({widened(dtype), Passing::kOutput});
    body.accumulator_bytes = std::max(itemsize(dtype), 4);
    body.takes_complex = true;
    const char* product = is_complex(dtype) ? "COMPLEX(multiply)(x, w)" : "(A)x * (A)w";
    const char* term = filter.is_active() ? "KEEPS ? x : (T)(START)" : "x";
    const std::string_view start =
        is_complex(dtype) && fold.start == "1" ? "(T)(1, 0)" : fold.start;
    ops::Recipe recipe{dtype,
                       body,
                       {{"A", is_inexact(dtype) ? "T" : "U"},
                        {"LOWEST", std::string(dialect::lowest_value(dtype))},
                        {"HIGHEST", std::string(dialect::highest_value(dtype))},
                        {"START", std::string(start)},
                        {"TERM", fold.inputs == 1 ? term : product},
                        {"FOLD", fold_code(fold, dtype)},
                        {"RESULT", std::string(fold.result)}}};
    if (fold.inputs == 1) return filter.added_to(std::move(recipe));
    recipe.macros.emplace_back("INPUTS", "T x, T w");
    return recipe;
  });
}

// Folds the terms in `dtype`, and then takes in any initial value by `join`.
Array fold_terms(std::string_view name, const Fold& fold, const Ufunc& join, Dtype dtype,
                 const Array& array, const ReduceOptions& options) {
  const Reduction reduction(name, array, options);
  if (!options.initial) {
    Filter filter = reduction.filter();
    if (!filter.skips_nan || is_inexact(dtype)) {
      filter.skips_nan = filter.skips_nan && fold.start != "NAN";
      return reduction.run(fold_body(fold, dtype, filter), dtype);
    }
    const ReduceOptions masked = reduction.masking_nan();
    return Reduction(name, array, masked).run(fold_body(fold, dtype, {false, true}), dtype);
  }
  const Array* held = options.initial->array();
  const Operand initial = held != nullptr ? Operand(engine::copy_as(*held, dtype))
                                          : options.initial->scalar()->to(dtype);
  ReduceOptions plain = options;
  plain.initial.reset();
  plain.out.reset();
  return reduction.finish(join(fold_terms(name, fold, join, dtype, array, plain), initial), dtype);
}

Array accumulate(std::string_view name, const Fold& fold, const Ufunc& join, const Array& array,
                 const ReduceOptions& options) {
  const Dtype dtype = ops::total_dtype(array, options.dtype, options.out);
  return fold_terms(name, fold, join, dtype, array, options);
}

Array extreme(bool greatest, const Array& array, const ReduceOptions& options) {
  const std::string_view name = greatest ? "nanmax" : "nanmin";
  const Reduction reduction(name, array, options);
  if (!options.initial) {
    reduction.axes().require_terms();
    if (options.mask) {
      fail<ValueError>("{}: `where` may leave no terms, so it needs `initial`", reduction.op());
    }
  }
  if (reduction.filter().skips_nan) {
    return fold_terms(name, greatest ? kGreatestNumber : kLeastNumber, greatest ? fmax : fmin,
                      array.dtype(), array, options);
  }
  return fold_terms(name, greatest ? kMax : kMin, greatest ? maximum : minimum, array.dtype(),
                    array, options);
}

Array find_extreme(bool greatest, const Array& array, const ReduceOptions& options) {
  const Reduction reduction(greatest ? "nanargmax" : "nanargmin", array, options);
  reduction.axes().require_terms();
  if (options.mask) fail<TypeError>("{} does not take `where`", reduction.op());
  const Dtype index = options.out ? options.out->dtype() : options.dtype.value_or(Dtype::kInt64);
  if (!is_integer(index)) {
    fail<TypeError>("{}: the output must be an integer array, not {}", reduction.op(),
                    name_of(index));
  }
  if (!Scalar(reduction.axes().terms() - 1).fits(index)) {
    fail<ValueError>("{}: {} cannot hold an index among {} terms", reduction.op(), name_of(index),
                     reduction.axes().terms());
  }
  const Dtype dtype = widened(array.dtype());
  const Filter filter = reduction.filter();
  const std::string name = filter.name(greatest ? "argmax" : "argmin", dtype);
  const engine::BodyPtr body = ops::builtin_body(name, [&] {
    dialect::Body search;
    search.source = runtime::kernel_file("reductions/find_extreme.cl");
    search.parameters = {{dtype, Passing::kInput}, {Dtype::kInt64, Passing::kOutput}};
    search.uses_index = true;
    search.accumulator_bytes = 2 * std::max(itemsize(dtype), 8);
    search.takes_complex = true;
    const std::string_view start =
        greatest ? dialect::lowest_value(dtype) : dialect::highest_value(dtype);
    return ops::Recipe{dtype,
                       search,
                       {{"GREATEST", ops::flag(greatest)},
                        {"SKIPS_NAN", ops::flag(filter.skips_nan)},
                        {"START", filter.skips_nan ? "(T)(NAN)" : std::string(start)},
                        {"HELD", itemsize(dtype) == 1 ? "int" : "T"}}};
  });
  return reduction.run(body, index);
}

const engine::BodyPtr& filtered_mean_body(Dtype dtype, Filter filter) {
  return ops::builtin_body(filter.name("mean", dtype), [&] {
    dialect::Body body = ops::reduction_of(dtype, {"sum", "count"});
    body.source += runtime::kernel_file("reductions/filtered_mean.cl");
    body.parameters = {{dtype, Passing::kInput}, {dtype, Passing::kOutput}};
    body.takes_complex = true;
    return filter.added_to({dtype, body});
  });
}

}  // namespace

Array sum(const Array& array, const ReduceOptions& options) {
  return accumulate("nansum", kSum, add, array, options);
}
Array prod(const Array& array, const ReduceOptions& options) {
  return accumulate("nanprod", kProd, multiply, array, options);
}
Array min(const Array& array, const ReduceOptions& options) {
  return extreme(false, array, options);
}
Array max(const Array& array, const ReduceOptions& options) {
  return extreme(true, array, options);
}
Array any(const Array& array, const ReduceOptions& options) {
  return fold_terms("nanany", kAny, logical_or, Dtype::kBool, array, options);
}
Array all(const Array& array, const ReduceOptions& options) {
  return fold_terms("nanall", kAll, logical_and, Dtype::kBool, array, options);
}
Array argmin(const Array& array, const ReduceOptions& options) {
  return find_extreme(false, array, options);
}
Array argmax(const Array& array, const ReduceOptions& options) {
  return find_extreme(true, array, options);
}

Array mean(const Array& array, const ReduceOptions& options) {
  const Reduction reduction("nanmean", array, options);
  const auto [result, computed] = ops::average_dtypes(array, options);
  const Filter filter = reduction.filter();
  return reduction.run(
      filter.is_active() ? filtered_mean_body(computed, filter) : fold_body(kMean, computed),
      result);
}

Array ptp(const Array& array, const ReduceOptions& options) {
  const Reduction reduction("nanptp", array, options);
  reduction.axes().require_terms();
  if (array.dtype() == Dtype::kBool) fail<TypeError>("ptp: bools have no difference; use astype");
  ReduceOptions plain = options;
  plain.out.reset();
  return reduction.finish(max(array, plain) - min(array, plain), array.dtype());
}

const engine::BodyPtr& ops::sum_body(Dtype dtype) { return fold_body(kSum, dtype); }
const engine::BodyPtr& ops::sum_products_body(Dtype dtype) {
  return fold_body(kSumProducts, dtype);
}

void ops::sum_products(const Array& a, const Array& b, Dtype dtype, const Array& out) {
  const Dims shape = broadcast_shapes("matmul", a.shape(), b.shape());
  engine::submit("matmul", {sum_products_body(widened(dtype)),
                            shape,
                            {a, b, expand_dims(out, {-1})},
                            AxisSet().set(shape.size() - 1)});
}

}  // namespace clarray
