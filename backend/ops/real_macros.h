#pragma once

#include "ops/builtin.h"

namespace clarray::ops {

// What a built-in body needs to use the special functions of users' kernels, in kernels/dialect.
// CLARRAY_REAL gives a literal the type T.
inline Macros real_macros(Dtype dtype) {
  return {{"CLARRAY_T", "T"},
          {"CLARRAY_OF(name)", "LOCAL(name)"},
          {"CLARRAY_REAL(number)", dtype == Dtype::kFloat64 ? "number" : "number##f"}};
}

}  // namespace clarray::ops
