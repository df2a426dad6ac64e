#pragma once

#include "clarray/array.h"

namespace clarray::blas {

// A new C-contiguous a @ b of `dtype`, for shapes (..., m, k) and (..., k, n) whose batch axes
// broadcast. It chooses the kernel.
Array gemm(const Array& a, const Array& b, Dtype dtype);

}  // namespace clarray::blas
