#pragma once

#include "clarray/linalg.h"

namespace clarray::linalg {

// Replaces the stack `b` with the x for which a x = b, reading one triangle of the stack `a`.
void substitute(const Array& a, const Array& b, Triangle triangle, bool has_unit_diagonal);

// The triangular factors of a stack. A zero on their diagonal means a singular matrix, and for
// Cholesky's also NaN an indefinite one.
struct Factors {
  Array triangles;
  Array pivots;  // of LU: for each row, the row that it was exchanged with
};
Factors factorise_cholesky(const Array& stack, Dtype dtype);
Factors factorise_lu(const Array& stack, Dtype dtype);

// Solves for the stack `b` in place, from LU factors.
void solve_lu(const Factors& lu, const Array& b);

}  // namespace clarray::linalg
