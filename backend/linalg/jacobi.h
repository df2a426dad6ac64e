// Jacobi's method, for eigenvalues and singular values alike.
#pragma once

#include <optional>
#include <string_view>

#include "clarray/array.h"

namespace clarray::linalg {

struct Spectrum {
  Array values;  // (matrices, n), in order

  // (sides, matrices, n, n), as columns: the eigenvectors, or the left and right singular vectors.
  std::optional<Array> vectors;
};

// Of a stack of square matrices. If they are Hermitian, only their lower triangles are read.
Spectrum find_spectrum(std::string_view op, const Array& stack, bool is_hermitian,
                       bool needs_vectors);

}  // namespace clarray::linalg
