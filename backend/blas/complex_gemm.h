#pragma once

#include "clarray/array.h"

namespace clarray::blas {

// `gemm` for a complex `dtype`, as one real product. No size is zero.
Array complex_gemm(const Array& a, const Array& b, Dtype dtype);

}  // namespace clarray::blas
