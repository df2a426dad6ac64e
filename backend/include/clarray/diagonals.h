// Triangles and diagonals of matrices. Diagonal `k` lies that far above the main one.
#pragma once

#include <utility>

#include "clarray/array.h"

namespace clarray {

// Ones on and below diagonal `k`, and zeros elsewhere.
Array tri(int64_t rows, int64_t columns, int64_t k, Dtype dtype);

// Copies with zeros above, or below, diagonal `k` of the last two axes.
Array tril(const Array& array, int64_t k = 0);
Array triu(const Array& array, int64_t k = 0);

// The rows and the columns of the elements that those keep of a matrix, in C order.
std::pair<Array, Array> tril_indices(int64_t rows, int64_t columns, int64_t k = 0);
std::pair<Array, Array> triu_indices(int64_t rows, int64_t columns, int64_t k = 0);

// A view of a matrix's diagonal, or a new matrix with a vector on that diagonal.
Array diag(const Array& array, int64_t k = 0);

// Writes the elements whose indices are all equal, repeating `values` as needed. With `wraps`, a
// tall matrix's diagonal starts again after a row's gap.
void fill_diagonal(const Array& array, const Operand& values, bool wraps = false);

}  // namespace clarray
