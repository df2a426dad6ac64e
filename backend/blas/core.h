// Launches the cores in kernels/products.
#pragma once

#include <optional>
#include <string_view>

#include "blas/factor.h"
#include "blas/table.h"

namespace clarray::blas {

// No size is zero.
struct Product {
  Sizes sizes() const;

  Factor a, b;
  Dtype dtype;  // it is summed as a product of this dtype

  Array out;                  // C-contiguous, and overlaps neither factor
  std::optional<Array> bias;  // broadcasts to `out`

  // The results are (matrices, rows, columns). With this, they are (columns / segment, matrices,
  // rows, segment), as a batch of images is.
  std::optional<int64_t> segment;
};

// Throws Refusal if the driver will not run the tile.
void run_core(std::string_view op, const Product& product, const Choice& choice);

}  // namespace clarray::blas
