#include "clarray/products.h"

#include "array/shape.h"
#include "blas/gemm.h"
#include "clarray/manipulation.h"
#include "clarray/promotion.h"
#include "clarray/ufunc.h"
#include "clarray/views.h"
#include "ops/casting.h"
#include "runtime/fail.h"

namespace clarray {
namespace {

[[noreturn]] void fail_to_align(std::string_view op, const Array& a, const Array& b, int64_t a_axis,
                                int64_t b_axis) {
  fail<ValueError>(
      "{}: shapes {} and {} are not aligned: {} (axis {}) != {} (axis {}); transpose or reshape an "
      "operand",
      op, to_string(a.shape()), to_string(b.shape()), a.shape()[a_axis], a_axis, b.shape()[b_axis],
      b_axis);
}

// NumPy's `dot` makes an array of a number before it promotes, so none is weak.
Operand strong(const Operand& operand) {
  return operand.is_weak() ? operand.scalar()->to(result_type({operand})) : operand;
}

Dims shape_of(const Operand& operand) {
  return operand.array() != nullptr ? operand.array()->shape() : Dims();
}

// The axes are valid and distinct.
Array contract(std::string_view op, const Array& a, const Array& b, const Dims& a_axes,
               const Dims& b_axes) {
  for (int i = 0; i < a_axes.size(); ++i) {
    if (a.shape()[a_axes[i]] != b.shape()[b_axes[i]]) fail_to_align(op, a, b, a_axes[i], b_axes[i]);
  }
  const Dims a_free = without(Dims::range(0, a.ndim()), to_set(a_axes));
  const Dims b_free = without(Dims::range(0, b.ndim()), to_set(b_axes));
  const Dims rows = permuted(a.shape(), a_free);
  const Dims columns = permuted(b.shape(), b_free);
  const int64_t k = permuted(a.shape(), a_axes).product();
  const Array product = blas::gemm(reshape(transpose(a, a_free + a_axes), {rows.product(), k}),
                                   reshape(transpose(b, b_axes + b_free), {k, columns.product()}),
                                   result_type({a, b}));
  return reshape(product, rows + columns);
}

}  // namespace

Array matmul(const Operand& left, const Operand& right, const std::optional<Array>& out) {
  if (shape_of(left).empty() || shape_of(right).empty()) {
    fail<ValueError>("matmul: shapes {} and {} include a 0-d operand; use `*`",
                     to_string(shape_of(left)), to_string(shape_of(right)));
  }
  const Array& a = *left.array();
  const Array& b = *right.array();
  const int b_axis = std::max(b.ndim() - 2, 0);
  if (a.shape().back() != b.shape()[b_axis]) fail_to_align("matmul", a, b, a.ndim() - 1, b_axis);
  Array product = blas::gemm(a.ndim() == 1 ? expand_dims(a, {0}) : a,
                             b.ndim() == 1 ? expand_dims(b, {1}) : b, result_type({a, b}));
  if (a.ndim() == 1) product = squeeze(product, Dims{-2});
  if (b.ndim() == 1) product = squeeze(product, Dims{-1});
  return ops::deliver("matmul", product, out);
}

Array dot(const Operand& left, const Operand& right, const std::optional<Array>& out) {
  if (shape_of(left).empty() || shape_of(right).empty()) {
    return ops::deliver("dot", multiply(strong(left), strong(right)), out);
  }
  const Array& a = *left.array();
  const Array& b = *right.array();
  if (const Dtype dtype = result_type({a, b}); out && out->dtype() != dtype) {
    fail<ValueError>("dot: the output must be {}, not {}; `matmul` can cast", name_of(dtype),
                     name_of(out->dtype()));
  }
  return ops::deliver("dot", contract("dot", a, b, {a.ndim() - 1}, {std::max(b.ndim() - 2, 0)}),
                      out);
}

Array tensordot(const Array& a, const Array& b, const Dims& a_axes, const Dims& b_axes) {
  if (a_axes.size() != b_axes.size()) {
    fail<ValueError>("tensordot: axes {} and {} differ in number", to_string(a_axes),
                     to_string(b_axes));
  }
  return contract("tensordot", a, b, normalize_axes("tensordot", a_axes, a.ndim()),
                  normalize_axes("tensordot", b_axes, b.ndim()));
}

Array tensordot(const Array& a, const Array& b, int64_t count) {
  if (count < 0 || count > std::min(a.ndim(), b.ndim())) {
    fail<ValueError>("tensordot: cannot sum over {} axes of shapes {} and {}", count,
                     to_string(a.shape()), to_string(b.shape()));
  }
  const int summed = static_cast<int>(count);
  return tensordot(a, b, Dims::range(a.ndim() - summed, a.ndim()), Dims::range(0, summed));
}

}  // namespace clarray
