// CUDA's math functions and intrinsics, as data.
#pragma once

#include <string>
#include <string_view>

#include "clarray/dtype.h"

namespace clarray::dialect {

struct Builtin {
  // A letter for each parameter, then '>' and one for the result:
  //   T  float or double, whichever the arguments need; integers give double
  //   H  as T, but float16 if every argument is
  //   N  the arguments' common type, which may be an integer or float16
  //   P  a pointer to a T, and p one to an int
  //   v  void
  // Any other letter is one of NumPy's type codes.
  std::string signature;
  // OpenCL C, in which {0}, {1}... are the arguments, {T} is the type T and {f} is the function
  // from `file`. Each argument appears once.
  std::string pattern;
  std::string integer_pattern;  // for when N is an integer
  std::string_view file;        // under kernels/dialect/; it defines user_FILE
};

// Null if there is none of that name.
const Builtin* find_builtin(std::string_view name);

Dtype dtype_of_code(char code);

}  // namespace clarray::dialect
