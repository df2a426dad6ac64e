// What reductions share with users' reduction kernels, matrix products and neural networks.
#pragma once

#include "array/shape.h"
#include "clarray/reduction.h"
#include "ops/builtin.h"

namespace clarray::ops {

// float16 accumulates in float32.
constexpr Dtype widened(Dtype dtype) { return dtype == Dtype::kFloat16 ? Dtype::kFloat32 : dtype; }

// In which a sum or a product is taken, given a call's `dtype` and `out`.
Dtype total_dtype(const Array& array, std::optional<Dtype> dtype, const std::optional<Array>& out);

// The axes that a call reduces, and the shapes that follow from them.
class ReducedAxes {
 public:
  ReducedAxes(std::string_view op, const Dims& shape, const std::optional<Dims>& axes,
              bool keepdims);

  const AxisSet& set() const { return set_; }
  const Dims& result_shape() const { return result_shape_; }
  int64_t terms() const { return without(shape_, ~set_).product(); }

  // `result` with length one on each reduced axis. Throws ValueError if its shape is wrong.
  Array aligned(const Array& result) const;

  // Throws ValueError if there are no terms: for reductions with no identity.
  void require_terms() const;

 private:
  std::string_view op_;
  Dims shape_, result_shape_;
  AxisSet set_;
  bool keepdims_;
};

// Which terms a reduction's body leaves out.
struct Filter {
  bool is_active() const { return skips_nan || has_mask; }

  // A name for the body that has this filter.
  std::string name(std::string_view plain, Dtype dtype) const;

  // Gives the body, whose first parameter is its term `x`, its mask. It defines INPUTS as those
  // parameters, and KEEPS as whether the term counts.
  Recipe added_to(Recipe recipe) const;

  bool skips_nan = false, has_mask = false;
};

// One call: checks the axes and the mask on construction, and `run` makes the result.
class Reduction {
 public:
  // `name` is that of the form that skips NaN: "nansum" for "sum".
  Reduction(std::string_view name, const Array& array, const ReduceOptions& options);

  std::string_view op() const { return op_; }
  const ReducedAxes& axes() const { return axes_; }
  Filter filter() const;

  // The same options, with the NaNs to skip in the mask: for ops that would hide them from a body.
  ReduceOptions masking_nan() const;

  Array run(const engine::BodyPtr& body, Dtype result_dtype, std::vector<Operand> extra = {}) const;

  // `value` as the call's result, in `dtype` or in its `out`.
  Array finish(const Array& value, Dtype dtype) const;

 private:
  std::string_view op_;
  const Array& array_;
  const ReduceOptions& options_;
  ReducedAxes axes_;
};

// The dtype of a mean or a variance, and the float in which it is computed.
std::pair<Dtype, Dtype> average_dtypes(const Array& array, const ReduceOptions& options);

// The start of a reduction's body, which declares an accumulator with these fields of type T.
dialect::Body reduction_of(Dtype dtype, std::initializer_list<std::string_view> fields);

// The start of one that finds a mean and a variance: kernels/reductions/moments.cl.
dialect::Body moments(Dtype dtype);

// Bodies that add their input, or the products of their two inputs, into their output.
const engine::BodyPtr& sum_body(Dtype dtype);
const engine::BodyPtr& sum_products_body(Dtype dtype);

// Sums the products of `a` and `b` over their last axis, in `dtype`, into `out`.
void sum_products(const Array& a, const Array& b, Dtype dtype, const Array& out);

}  // namespace clarray::ops
