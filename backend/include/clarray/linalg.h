// Linear algebra with NumPy's meanings, over the last two axes of stacks of matrices.
//
// It works in float32, float64, complex64 or complex128; integers become the default float.
#pragma once

#include <optional>
#include <string>
#include <variant>

#include "clarray/array.h"

namespace clarray::linalg {

enum class Triangle : uint8_t { kLower, kUpper };

// To throw LinAlgError for a singular or indefinite matrix, a function waits for the device. If it
// ignores them, their results hold infinities or NaN, or a Cholesky factor a zero on its diagonal.
enum class Errors : uint8_t { kThrow, kIgnore };

// The factor in that triangle, from the same triangle of `a`.
Array cholesky(const Array& a, Triangle triangle = Triangle::kLower,
               Errors errors = Errors::kThrow);

// a = q r, where `r` is upper triangular with a real diagonal, and `q` has orthonormal columns: as
// many as `a` has rows if it is complete, and otherwise no more than `a` has columns.
struct OrthogonalFactors {
  Array q, r;
};
OrthogonalFactors qr(const Array& a, bool is_complete = false);
Array qr_triangle(const Array& a);  // `r` alone

// LAPACK's form: `r`, and below its diagonal the rest of each v in the factors I - tau v v' of `q`.
struct PackedReflections {
  Array packed, taus;
};
PackedReflections qr_packed(const Array& a);

Array det(const Array& a);

struct SignedLogarithm {
  Array sign, logarithm;
};
SignedLogarithm slogdet(const Array& a);

Array inv(const Array& a, Errors errors = Errors::kThrow);

// Neither waits nor throws for a singular matrix, whose int32 `info` is instead not zero.
struct InverseWithInfo {
  Array inverse, info;
};
InverseWithInfo inverse_with_info(const Array& a);

// The x with a x = b. A `b` of one axis is a vector. The stacks broadcast.
Array solve(const Array& a, const Array& b, Errors errors = Errors::kThrow);

// The same from one triangle of `a`. A `b` with one axis fewer than `a` is a stack of vectors.
Array solve_triangular(const Array& a, const Array& b, Triangle triangle,
                       bool has_unit_diagonal = false, Errors errors = Errors::kThrow);

// The eigenvalues of a Hermitian matrix, in ascending order, and its eigenvectors as columns.
struct Eigensystem {
  Array values, vectors;
};
Eigensystem eigh(const Array& a, Triangle triangle = Triangle::kLower);
Array eigvalsh(const Array& a, Triangle triangle = Triangle::kLower);

// a = u diag(s) vh, with `s` in descending order.
struct SingularSystem {
  Array u, s, vh;
};
SingularSystem svd(const Array& a, bool full_matrices = true);
Array svdvals(const Array& a);

using NormOrder = std::variant<double, std::string>;  // a number, "fro" or "nuc"

// Of vectors along one axis, or of matrices on two.
Array norm(const Array& x, const std::optional<NormOrder>& order = std::nullopt,
           const std::optional<Dims>& axes = std::nullopt, bool keepdims = false);

// Of the vectors that any number of axes hold, or all of them.
Array vector_norm(const Array& x, double order = 2, const std::optional<Dims>& axes = std::nullopt,
                  bool keepdims = false);

}  // namespace clarray::linalg
