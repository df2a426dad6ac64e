// The functions of linalg.h that rest on triangular factors.
#include "clarray/complex.h"
#include "clarray/manipulation.h"
#include "clarray/promotion.h"
#include "clarray/reduction.h"
#include "clarray/transfer.h"
#include "clarray/ufunc.h"
#include "linalg/stacks.h"
#include "linalg/triangular.h"
#include "runtime/fail.h"

namespace clarray::linalg {
namespace {

// Throws unless every element on the `diagonal` of each matrix in `a`'s stack is true.
void require_diagonals(std::string_view op, const Array& diagonal, const Array& a,
                       std::string_view cause) {
  const Array is_good = all(diagonal, {Dims{-1}});
  std::vector<uint8_t> flags(is_good.size());
  download(is_good, flags.data());
  const auto bad = std::find(flags.begin(), flags.end(), 0);
  if (bad == flags.end()) return;
  fail<LinAlgError>("{}: {}{} shape {}", op, cause,
                    a.ndim() > 2 ? fmt::format(": number {} in", bad - flags.begin()) : ", of",
                    to_string(a.shape()));
}

void require_regular(std::string_view op, const Array& triangles, const Array& a) {
  require_diagonals(op, diagonals(triangles), a, "Singular matrix");
}

Factors lu_of(std::string_view op, const Array& a) {
  require_square(op, a);
  return factorise_lu(to_stack(a), working_dtype(op, {a}));
}

Array inverse_from(const Factors& lu) {
  const Array& stack = lu.triangles;
  Array x =
      identities(stack.shape()[0], rows_of(stack), rows_of(stack), stack.dtype(), stack.device());
  solve_lu(lu, x);
  return x;
}

struct Determinant {
  Determinant(const Factors& lu, const Dims& batch)
      : value(batch, lu.triangles.dtype(), lu.triangles.device()),
        sign(batch, value.dtype(), value.device()),
        logarithm(batch, real_dtype(value.dtype()), value.device()) {
    const Dtype dtype = value.dtype();
    const KernelFile file{"determinant",
                          "",
                          {{dtype, Passing::kRawInput},
                           {Dtype::kInt32, Passing::kRawInput},
                           {dtype, Passing::kOutput},
                           {dtype, Passing::kOutput},
                           {logarithm.dtype(), Passing::kOutput}}};
    engine::submit(file.name, {looping_body(file, dtype),
                               batch,
                               {diagonals(lu.triangles), lu.pivots, value, sign, logarithm}});
  }

  Array value, sign, logarithm;
};

// The right-hand side of a x = b, copied to become the solution. The batch axes along which `a`
// broadcasts join the columns, so that there is one right-hand side for each of its matrices.
class Unknowns {
 public:
  Unknowns(std::string_view op, const Array& a, const Array& b, bool is_vector, Dtype dtype)
      : is_vector_(is_vector), x_(is_vector ? expand_dims(b, {-1}) : b) {
    if (x_.ndim() < 2 || rows_of(x_) != rows_of(a)) {
      fail<ValueError>("{}: matrices of shape {} do not fit a right-hand side of shape {}", op,
                       to_string(a.shape()), to_string(b.shape()));
    }
    const Dims batch = broadcast_shapes(op, batch_of(a), batch_of(x_));
    const Dims own = Dims::filled(batch.size() - batch_of(a).size(), 1) + batch_of(a);
    for (int axis = 0; axis < batch.size(); ++axis) {
      if (own[axis] != batch[axis]) shared_.push_back(axis);
    }
    stack_shape_ = {own.product(), rows_of(x_),
                    permuted(batch, shared_).product() * columns_of(x_)};
    x_ = broadcast_to(x_, batch + Dims{rows_of(x_), columns_of(x_)});
    x_ = engine::copy_as(moveaxis(x_, shared_, among_columns()), dtype);
  }

  Array stack() const { return reshape(x_, stack_shape_); }

  Array result() const {
    const Array x = engine::contiguous(moveaxis(x_, among_columns(), shared_));
    return is_vector_ ? squeeze(x, Dims{-1}) : x;
  }

 private:
  Dims among_columns() const { return Dims::range(-1 - shared_.size(), -1); }

  bool is_vector_;
  Array x_;
  Dims shared_, stack_shape_;
};

}  // namespace

Array cholesky(const Array& a, Triangle triangle, Errors errors) {
  require_square("cholesky", a);
  const auto as_lower = [&](const Array& x) {
    return triangle == Triangle::kLower ? x : transposed(x);
  };
  const Array factor =
      factorise_cholesky(as_lower(to_stack(a)), working_dtype("cholesky", {a})).triangles;
  Array result = from_stack(engine::contiguous(as_lower(factor)), batch_of(a));
  if (errors == Errors::kThrow) {
    require_diagonals("cholesky", real(diagonals(factor)) > 0, a,
                      "Matrix is not positive definite");
  }
  return result;
}

Array det(const Array& a) {
  const Factors lu = lu_of("det", a);
  return Determinant(lu, batch_of(a)).value;
}

SignedLogarithm slogdet(const Array& a) {
  const Factors lu = lu_of("slogdet", a);
  const Determinant determinant(lu, batch_of(a));
  return {determinant.sign, determinant.logarithm};
}

Array inv(const Array& a, Errors errors) {
  const Factors lu = lu_of("inv", a);
  const Array inverse = inverse_from(lu);
  if (errors == Errors::kThrow) require_regular("inv", lu.triangles, a);
  return from_stack(inverse, batch_of(a));
}

InverseWithInfo inverse_with_info(const Array& a) {
  const Factors lu = lu_of("inv", a);
  const Array info({lu.triangles.shape()[0]}, Dtype::kInt32, a.device());
  any(diagonals(lu.triangles) == 0, {Dims{-1}, false, std::nullopt, info});
  return {from_stack(inverse_from(lu), batch_of(a)), from_stack(info, batch_of(a))};
}

Array solve(const Array& a, const Array& b, Errors errors) {
  require_square("solve", a);
  const Dtype dtype = working_dtype("solve", {a, b});
  const Unknowns x("solve", a, b, b.ndim() == 1, dtype);
  const Factors lu = factorise_lu(to_stack(a), dtype);
  solve_lu(lu, x.stack());
  if (errors == Errors::kThrow) require_regular("solve", lu.triangles, a);
  return x.result();
}

Array solve_triangular(const Array& a, const Array& b, Triangle triangle, bool has_unit_diagonal,
                       Errors errors) {
  constexpr std::string_view kOp = "solve_triangular";
  require_square(kOp, a);
  // As in SciPy, float16 and narrow integers give float32.
  const Dtype dtype = result_type({a, b, Scalar(0).to(Dtype::kFloat32)});
  const Array triangles = to_stack(as_dtype(a, dtype));
  const bool is_vector = b.ndim() == 1 || b.ndim() == a.ndim() - 1;
  const Unknowns x(kOp, a, b, is_vector, working_dtype(kOp, {triangles}));
  substitute(triangles, x.stack(), triangle, has_unit_diagonal);
  if (errors == Errors::kThrow && !has_unit_diagonal) require_regular(kOp, triangles, a);
  return x.result();
}

}  // namespace clarray::linalg
