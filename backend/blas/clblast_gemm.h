// Calls CLBlast's GEMM.
#pragma once

#include "clarray/array.h"

namespace clarray::blas {

// Whether CLBlast can read or write the matrices in the last two axes as they lie: one axis is
// contiguous, the other does not overlap it, and no batch axis runs backwards.
bool is_blas_layout(const Array& matrices);

// Whether every index that CLBlast would form fits its 32 bits.
bool fits_clblast(const Array& matrices);

// c = a @ b for shapes (batch, m, k), (batch, k, n) and (batch, m, n), none of them zero. All are
// float32 or all float64, and pass the checks above. The rows of c are contiguous, and it overlaps
// neither operand.
void clblast_gemm(const Array& a, const Array& b, const Array& c);

}  // namespace clarray::blas
