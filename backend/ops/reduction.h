// What reductions share with users' reduction kernels, matrix products and neural networks.
#pragma once

#include "array/shape.h"
#include "clarray/reduction.h"
#include "engine/command.h"

namespace clarray::ops {

// float16 accumulates in float32.
constexpr Dtype widened(Dtype dtype) { return dtype == Dtype::kFloat16 ? Dtype::kFloat32 : dtype; }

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
