#include "blas/gemm.h"

#include "array/layout.h"
#include "blas/clblast_gemm.h"
#include "blas/clblast_parameters.h"
#include "clarray/error.h"
#include "clarray/manipulation.h"
#include "clarray/views.h"
#include "engine/command.h"
#include "ops/reduction.h"

namespace clarray::blas {
namespace {

constexpr int64_t kReadsWorthACopy = 16;

Dims batch_shape(const Array& matrices) { return matrices.shape().slice(0, matrices.ndim() - 2); }
Dims last_two(const Dims& dims) { return dims.slice(dims.size() - 2, dims.size()); }

// Takes any dtype, size and layout, and reads a matrix times a vector at the memory's speed.
void multiply_by_reduction(const Array& a, const Array& b, const Array& c) {
  // A row that is read many times repays being made contiguous.
  const auto rows = [](const Array& matrices, int64_t reads) {
    const bool strided = matrices.strides().back() != 1 && matrices.shape().back() > 1;
    return strided && reads >= kReadsWorthACopy ? engine::copy_as(matrices, matrices.dtype())
                                                : matrices;
  };
  const Dims sides = last_two(c.shape());
  ops::sum_products(expand_dims(rows(a, sides[1]), {-2}),
                    expand_dims(rows(swapaxes(b, -1, -2), sides[0]), {-3}), c.dtype(), c);
}

Array as_blas_operand(const Array& matrices, Dtype dtype) {
  if (matrices.dtype() == dtype && is_blas_layout(matrices)) return matrices;
  return engine::copy_as(matrices, dtype);
}

// CLBlast takes one batch axis. It gets the longest, and the host loops over any others, so
// broadcast operands are never copied.
void multiply_batches(const Array& a, const Array& b, const Array& c) {
  const Dims batch = batch_shape(c);
  const std::array<const Array*, 3> arrays = {&a, &b, &c};
  Layout layout{batch};
  for (const Array* array : arrays) {
    layout.strides.push_back(
        broadcast_strides(*array, batch + last_two(array->shape())).slice(0, batch.size()));
  }
  layout.merge_axes();
  const int64_t longest =
      std::max_element(layout.shape.begin(), layout.shape.end()) - layout.shape.begin();

  for (int64_t pass = 0; pass < batch.product() / layout.shape[longest]; ++pass) {
    const auto part = [&](size_t n) {
      int64_t offset = arrays[n]->offset();
      int64_t rest = pass;
      for (int axis = 0; axis < layout.shape.size(); ++axis) {
        if (axis == longest) continue;
        offset += rest % layout.shape[axis] * layout.strides[n][axis];
        rest /= layout.shape[axis];
      }
      return arrays[n]->view(Dims{layout.shape[longest]} + last_two(arrays[n]->shape()),
                             Dims{layout.strides[n][longest]} + last_two(arrays[n]->strides()),
                             offset);
    };
    clblast_gemm(part(0), part(1), part(2));
  }
}

// Returns false if CLBlast cannot run on the device, or cannot index these arrays.
bool multiply_with_clblast(const Array& a, const Array& b, const Array& c) {
  if (!fits_clblast(a) || !fits_clblast(b) || !fits_clblast(c)) return false;
  ClblastParameters& parameters = ClblastParameters::of(c.device());
  while (true) {
    const ClblastParameters::Level level = parameters.level(c.dtype());
    if (level == ClblastParameters::Level::kNone) return false;
    try {
      multiply_batches(a, b, c);
      return true;
    } catch (const DeviceError& error) {
      if (!is_refused_kernel(error.status)) throw;
      parameters.step_down(c.dtype(), level);
    }
  }
}

}  // namespace

Array gemm(const Array& a, const Array& b, Dtype dtype) {
  const int64_t m = a.shape()[a.ndim() - 2];
  const int64_t k = a.shape().back();
  const int64_t n = b.shape().back();
  const Dims shape = broadcast_shapes("matmul", batch_shape(a), batch_shape(b)) + Dims{m, n};

  // A stack of matrices times one matrix is one tall product, if the stack's rows are evenly
  // spaced.
  if (a.ndim() > 2 && a.size() > 0 && batch_shape(b).product() == 1) {
    if (const Dims tall{a.size() / k, k}; reshaped_strides(a, tall)) {
      return reshape(gemm(reshape(a, tall), reshape(b, {k, n}), dtype), shape);
    }
  }

  // CLBlast has no integers, refuses k = 0, and sums float16 in float16.
  if (is_float(dtype) && m > 1 && n > 1 && k > 1 && shape.product() > 0) {
    const Dtype computed = std::max(dtype, Dtype::kFloat32);
    const Array x = as_blas_operand(a, computed);
    const Array y = as_blas_operand(b, computed);
    const Array z(shape, computed, a.device());
    engine::check_precision("matmul", computed, a.device());
    if (!multiply_with_clblast(x, y, z)) multiply_by_reduction(x, y, z);
    return computed == dtype ? z : engine::copy_as(z, dtype);
  }
  Array c(shape, dtype, a.device());
  multiply_by_reduction(a, b, c);
  return c;
}

}  // namespace clarray::blas
