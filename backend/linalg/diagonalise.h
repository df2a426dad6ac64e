// Two ways to make a stack of square matrices diagonal, for eigenvalues and singular values alike.
// If the matrices are Hermitian, only their lower triangles are read.
#pragma once

#include <string_view>

#include "clarray/array.h"

namespace clarray::linalg {

// sides[0] a sides[-1]' has these `diagonals`, in no order, and zeros elsewhere.
struct Diagonalised {
  Array diagonals;  // (matrices, n)
  Array sides;      // (sides, matrices, n, n), unless they were not needed
};

inline int64_t count_sides(bool is_hermitian) { return is_hermitian ? 1 : 2; }

// Jacobi's method, whose rotations keep a GPU busy.
Diagonalised diagonalise_by_jacobi(std::string_view op, const Array& stack, bool is_hermitian,
                                   bool needs_sides);

// Reduction to two diagonals and implicit QR steps. They take a tenth of the arithmetic, but in
// long chains that only a CPU runs quickly. The stack is not empty.
Diagonalised diagonalise_by_qr(const Array& stack, bool is_hermitian, bool needs_sides);

}  // namespace clarray::linalg
