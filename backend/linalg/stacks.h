// What the factorisations share. Each works on a *stack*: an array of (matrices, rows, columns).
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "array/float_limits.h"
#include "clarray/views.h"
#include "ops/grid.h"

namespace clarray::linalg {

using engine::as_dtype;
using ops::Passing;

// Throw LinAlgError for any other shape.
void require_matrices(std::string_view op, const Array& array);
void require_square(std::string_view op, const Array& array);

// The dtype that the arrays are factorised in. Throws TypeError for float16.
Dtype working_dtype(std::string_view op, const std::vector<Array>& arrays);

inline Dims batch_of(const Array& array) { return array.shape().slice(0, array.ndim() - 2); }
inline int64_t rows_of(const Array& array) { return array.shape()[array.ndim() - 2]; }
inline int64_t columns_of(const Array& array) { return array.shape().back(); }

// To a stack, and from one or from a result for each of its matrices.
Array to_stack(const Array& array);
Array from_stack(const Array& stack, const Dims& batch);

inline Array transposed(const Array& array) { return swapaxes(array, -1, -2); }
inline Array diagonals(const Array& array) { return diagonal(array, 0, -2, -1); }

// The conjugate transpose, which comments write as a'. It is a view if the array is real.
Array adjoint(const Array& array);

struct Span {
  int64_t size() const { return end - first; }

  // Two parts, of which the first is whole blocks. It must be longer than one.
  std::pair<Span, Span> halves(int64_t block) const;

  int64_t first, end;
};
Array part(const Array& stack, Span rows, Span columns);

// New stacks. In the first, each column is contiguous.
Array copy_by_columns(const Array& stack, Dtype dtype);
Array identities(int64_t matrices, int64_t rows, int64_t columns, Dtype dtype, int device);

// c -= a b
void subtract_product(const Array& c, const Array& a, const Array& b);

// The body in a file of kernels/linalg. `variant` tells apart those with different macros. T may be
// complex, and R is the type of its parts; stacks.cpp has the macros for their arithmetic.
struct KernelFile {
  std::string_view name;
  std::string variant;
  std::vector<dialect::Parameter> parameters;
  ops::Macros macros;
  std::string_view follows;  // a file of functions that it calls, if any
};

// One that loops for each element.
const engine::BodyPtr& looping_body(const KernelFile& file, Dtype dtype);

// Runs one that whole work-groups call (kernels/linalg/group.cl), on contiguous arrays.
void run_groups(const KernelFile& file, ops::Team team, int64_t groups,
                std::initializer_list<Array> arrays, engine::Geometry geometry);

// The same, where one work-item takes each task, with no local memory.
void run_alone(const KernelFile& file, int64_t tasks, std::initializer_list<Array> arrays,
               engine::Geometry geometry);

// The run of memory from an array's least address to its greatest.
Array memory_of(const Array& array);

}  // namespace clarray::linalg
