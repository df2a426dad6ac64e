// A complex matrix is also a real one with twice the columns. A term of a product is
// re(a) * b + im(a) * (i * b), so if each row of b is followed by i times itself, the product of
// the real matrices is the complex one, with no arithmetic wasted and no pass over the result.
#include "blas/complex_gemm.h"

#include "blas/gemm.h"
#include "clarray/manipulation.h"
#include "clarray/views.h"
#include "ops/builtin.h"

namespace clarray::blas {
namespace {

using ops::Passing;

Array as_real_matrices(const Array& matrices, Dtype dtype) {
  const bool suits = matrices.dtype() == dtype && matrices.strides().back() == 1;
  return reinterpret(suits ? matrices : engine::copy_as(matrices, dtype), real_dtype(dtype));
}

Array with_turned_rows(const Array& b, Dtype dtype) {
  const engine::BodyPtr& body = ops::builtin_body(ops::typed_name("turn", dtype), [&] {
    dialect::Body turn;
    turn.source =
        "void NAME(T b, T* same, T* turned, const clarray_site* site) {\n"
        "  *same = b;\n"
        "  *turned = COMPLEX(times_i)(b);\n"
        "}";
    turn.parameters = {
        {dtype, Passing::kInput}, {dtype, Passing::kOutput}, {dtype, Passing::kOutput}};
    turn.takes_complex = true;
    return ops::Recipe{dtype, turn};
  });
  Dims shape = b.shape();
  const int64_t columns = shape.back();
  shape.back() *= 2;
  const Array pairs(shape, dtype, b.device());
  engine::submit(
      "matmul",
      {body, b.shape(), {b, narrow(pairs, -1, 0, columns), narrow(pairs, -1, columns, columns)}});
  shape.back() = columns;
  shape[shape.size() - 2] *= 2;
  return reshape(pairs, shape);
}

}  // namespace

Array complex_gemm(const Array& a, const Array& b, Dtype dtype) {
  const bool is_real = !is_complex(a.dtype());
  const Array left = is_real ? a : as_real_matrices(a, dtype);
  const Array right = as_real_matrices(is_real ? b : with_turned_rows(b, dtype), dtype);
  return reinterpret(gemm(left, right, real_dtype(dtype)), dtype);
}

}  // namespace clarray::blas
