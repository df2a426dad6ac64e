// Calls CLBlast's GEMM.
#pragma once

#include "blas/tile.h"
#include "clarray/array.h"

namespace clarray::blas {

// Whether CLBlast can read a stack of matrices as it lies, for a product of `dtype`.
bool suits_clblast(const Array& matrices, Dtype dtype);

// A new a @ b, for shapes (batch, m, k) and (batch, k, n) that suit CLBlast. No size is zero.
// Throws Refusal if the driver will not run the tile.
Array multiply_on_clblast(const Array& a, const Array& b, const Tile& tile);

}  // namespace clarray::blas
