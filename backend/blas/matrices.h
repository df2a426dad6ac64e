// Multiplies stacks of matrices on clarray's own cores.
#pragma once

#include "blas/table.h"
#include "clarray/array.h"

namespace clarray::blas {

// Stacks have shapes (..., m, k) and (..., k, n), with the same leading axes, of which there is at
// least one. No size is zero.
Sizes sizes_of(const Array& a, const Array& b);

// A new a @ b of `dtype`, as `shape`, which ends in n. Throws Refusal if the driver will not run
// the tile.
Array multiply_on_core(const Array& a, const Array& b, Dtype dtype, const Dims& shape,
                       const Choice& choice);

}  // namespace clarray::blas
