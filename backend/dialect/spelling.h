// How dtypes, casts and memory accesses are written in OpenCL C.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "clarray/dtype.h"

namespace clarray::dialect {

// The type of a variable. A float16 is a `float` that holds a rounded value, and a bool is a
// `uchar` that holds 0 or 1.
std::string_view value_type(Dtype dtype);

// The type that a pointer to an array's elements points at: `half` for float16.
std::string_view storage_type(Dtype dtype);

// The type that holds `width` values, and one lane of a variable of that type.
std::string vector_type(Dtype dtype, int width);
std::string lane_of(Dtype dtype, std::string_view vector, int lane);

// `value` converted as `astype` converts it. The result is a primary or cast expression that
// evaluates `value` once.
std::string cast(std::string_view value, Dtype from, Dtype to);

// The same for a body's output, which may be a float16 that is not rounded yet. With `is_stored`,
// the result may be so too.
std::string cast_output(std::string_view value, Dtype from, Dtype to, bool is_stored);

// `value` as a view of another dtype of the same size would read it.
std::string reinterpret(std::string_view value, Dtype from, Dtype to);

// Expressions that read and write element `index` of a global pointer to the storage type.
std::string load(Dtype dtype, std::string_view pointer, std::string_view index);
std::string store(Dtype dtype, std::string_view pointer, std::string_view index,
                  std::string_view value);

// The same for `width` elements. `index` counts elements and must be a multiple of `width`.
std::string load_vector(Dtype dtype, int width, std::string_view pointer, std::string_view index);
std::string store_vector(Dtype dtype, int width, std::string_view pointer, std::string_view index,
                         std::string_view value);

// The least and greatest values of a dtype; infinities for floats.
std::string_view lowest_value(Dtype dtype);
std::string_view highest_value(Dtype dtype);

using Macros = std::vector<std::pair<std::string_view, std::string>>;

// `source`, with the macros defined for it alone.
std::string with_macros(const Macros& macros, std::string_view source);

// Those of kernels/complex.cl, but for T.
Macros complex_macros(Dtype dtype);

}  // namespace clarray::dialect
