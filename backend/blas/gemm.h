#pragma once

#include "blas/table.h"
#include "clarray/array.h"

namespace clarray::blas {

// A new C-contiguous a @ b of `dtype`, for shapes (..., m, k) and (..., k, n) whose batch axes
// broadcast. It chooses the kernel.
Array gemm(const Array& a, const Array& b, Dtype dtype);

// The same on a given kernel, which can take the operands. No size is zero. Throws Refusal if the
// driver will not run it.
Array gemm(const Array& a, const Array& b, Dtype dtype, const Choice& choice);

}  // namespace clarray::blas
