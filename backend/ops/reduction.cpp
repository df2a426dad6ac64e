#include "ops/reduction.h"

#include "clarray/promotion.h"
#include "clarray/views.h"
#include "dialect/spelling.h"
#include "ops/builtin.h"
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

using ops::Passing;
using ops::widened;

// The macros of kernels/reductions/fold.cl. The inputs are `x` and, if there are two, `w`.
struct Fold {
  std::string_view name;
  std::string_view start;  // or "LOWEST" or "HIGHEST"
  std::string_view fold, bool_fold;
  std::string_view result = "a";
  std::string_view term = "x";
  int inputs = 1;
};

constexpr Fold kSum{"sum", "0", "a + b", "a | b"};
constexpr Fold kProd{"prod", "1", "a * b", "a & b"};
constexpr Fold kAny{"any", "0", "", "a | b"};
constexpr Fold kAll{"all", "1", "", "a & b"};
constexpr Fold kMin{"min", "HIGHEST", "(T)a < (T)b || a != a ? a : b", "a & b"};
constexpr Fold kMax{"max", "LOWEST", "(T)a > (T)b || a != a ? a : b", "a | b"};
constexpr Fold kMean{"mean", "0", "a + b", "", "a / (T)site->reduce_size"};
constexpr Fold kSumProducts{"sum_products", "0", "a + b", "a | b", "a", "(A)x * (A)w", 2};

const engine::BodyPtr& fold_body(const Fold& fold, Dtype dtype) {
  return ops::builtin_body(ops::typed_name(fold.name, dtype), [&] {
    dialect::Body body;
    body.source = runtime::kernel_file("reductions/fold.cl");
    body.parameters.assign(fold.inputs, {dtype, Passing::kInput});
    body.parameters.push_back({widened(dtype), Passing::kOutput});
    body.accumulator_bytes = std::max(itemsize(dtype), 4);
    return ops::Recipe{dtype,
                       body,
                       {{"A", is_float(dtype) ? "T" : "U"},
                        {"LOWEST", std::string(dialect::lowest_value(dtype))},
                        {"HIGHEST", std::string(dialect::highest_value(dtype))},
                        {"INPUTS", fold.inputs == 1 ? "T x" : "T x, T w"},
                        {"START", std::string(fold.start)},
                        {"TERM", std::string(fold.term)},
                        {"FOLD", std::string(dtype == Dtype::kBool ? fold.bool_fold : fold.fold)},
                        {"RESULT", std::string(fold.result)}}};
  });
}

// One call: checks the axes on construction, and `run` makes the result.
class Reduction {
 public:
  Reduction(std::string_view op, const Array& array, const ReduceOptions& options)
      : op_(op),
        array_(array),
        options_(options),
        axes_(op, array.shape(), options.axes, options.keepdims) {}

  const ops::ReducedAxes& axes() const { return axes_; }

  Array run(const engine::BodyPtr& body, Dtype result_dtype,
            std::vector<Operand> extra = {}) const {
    Array result =
        options_.out ? *options_.out : Array(axes_.result_shape(), result_dtype, array_.device());
    extra.insert(extra.begin(), array_);
    extra.emplace_back(axes_.aligned(result));
    engine::submit(op_, {body, array_.shape(), std::move(extra), axes_.set()});
    return result;
  }

 private:
  std::string_view op_;
  const Array& array_;
  const ReduceOptions& options_;
  ops::ReducedAxes axes_;
};

Array accumulate(const Fold& fold, const Array& array, const ReduceOptions& options) {
  Dtype dtype = array.dtype();
  if (!is_float(dtype)) dtype = kind_of(dtype) == Kind::kUnsigned ? Dtype::kUInt64 : Dtype::kInt64;
  if (options.out) dtype = promote_types(array.dtype(), options.out->dtype());
  dtype = options.dtype.value_or(dtype);
  return Reduction(fold.name, array, options).run(fold_body(fold, dtype), dtype);
}

Array extreme(const Fold& fold, const Array& array, const ReduceOptions& options) {
  const Reduction reduction(fold.name, array, options);
  reduction.axes().require_terms();
  return reduction.run(fold_body(fold, array.dtype()), array.dtype());
}

Array truth(const Fold& fold, const Array& array, const ReduceOptions& options) {
  return Reduction(fold.name, array, options).run(fold_body(fold, Dtype::kBool), Dtype::kBool);
}

// The dtype of a mean or a variance, and the float in which it is computed.
std::pair<Dtype, Dtype> average_dtypes(const Array& array, const ReduceOptions& options) {
  const Dtype natural = is_float(array.dtype()) ? array.dtype() : default_float(array.device());
  const Dtype result = options.dtype.value_or(natural);
  return {result, widened(is_float(result) ? result : natural)};
}

Array spread(std::string_view op, bool root, const Array& array, const ReduceOptions& options) {
  const Reduction reduction(op, array, options);
  const auto [result, computed] = average_dtypes(array, options);
  const engine::BodyPtr body = ops::builtin_body(ops::typed_name(op, computed), [&, in = computed] {
    dialect::Body variance = ops::moments(in);
    variance.source += runtime::kernel_file("reductions/variance.cl");
    variance.parameters = {{in, Passing::kInput}, {in, Passing::kUniform}, {in, Passing::kOutput}};
    return ops::Recipe{in, variance, {{"UNIFORMS", "T divisor"}, {"ROOT", ops::flag(root)}}};
  });
  const double divisor =
      std::max(static_cast<double>(reduction.axes().terms()) - options.ddof, 0.0);
  return reduction.run(body, result, {divisor});
}

Array find_extreme(std::string_view op, bool greatest, const Array& array,
                   const ReduceOptions& options) {
  const Reduction reduction(op, array, options);
  reduction.axes().require_terms();
  if (options.out && !is_integer(options.out->dtype())) {
    fail<TypeError>("{}: the output must be an integer array, not {}", op,
                    name_of(options.out->dtype()));
  }
  const Dtype dtype = widened(array.dtype());
  const engine::BodyPtr body = ops::builtin_body(ops::typed_name(op, dtype), [&] {
    dialect::Body search;
    search.source = runtime::kernel_file("reductions/find_extreme.cl");
    search.parameters = {{dtype, Passing::kInput}, {Dtype::kInt64, Passing::kOutput}};
    search.uses_index = true;
    search.accumulator_bytes = 16;
    const std::string_view start =
        greatest ? dialect::lowest_value(dtype) : dialect::highest_value(dtype);
    return ops::Recipe{dtype,
                       search,
                       {{"BEATS", greatest ? ">" : "<"},
                        {"YIELDS", greatest ? "<=" : ">="},
                        {"START", std::string(start)},
                        {"HELD", itemsize(dtype) == 1 ? "int" : "T"}}};
  });
  return reduction.run(body, Dtype::kInt64);
}

}  // namespace

Array sum(const Array& array, const ReduceOptions& options) {
  return accumulate(kSum, array, options);
}
Array prod(const Array& array, const ReduceOptions& options) {
  return accumulate(kProd, array, options);
}
Array min(const Array& array, const ReduceOptions& options) {
  return extreme(kMin, array, options);
}
Array max(const Array& array, const ReduceOptions& options) {
  return extreme(kMax, array, options);
}
Array any(const Array& array, const ReduceOptions& options) { return truth(kAny, array, options); }
Array all(const Array& array, const ReduceOptions& options) { return truth(kAll, array, options); }
Array var(const Array& array, const ReduceOptions& options) {
  return spread("var", false, array, options);
}
Array stddev(const Array& array, const ReduceOptions& options) {
  return spread("std", true, array, options);
}
Array argmin(const Array& array, const ReduceOptions& options) {
  return find_extreme("argmin", false, array, options);
}
Array argmax(const Array& array, const ReduceOptions& options) {
  return find_extreme("argmax", true, array, options);
}

Array mean(const Array& array, const ReduceOptions& options) {
  const auto [result, computed] = average_dtypes(array, options);
  return Reduction("mean", array, options).run(fold_body(kMean, computed), result);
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
