// Translates the C++ in CuPy's ElementwiseKernel and ReductionKernel to OpenCL C bodies.
//
// Every function throws CompileError, with the user's own line, for source that it cannot take.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dialect/body.h"
#include "dialect/options.h"

namespace clarray::dialect {

// One entry of a parameter list such as "raw T x, int32 n".
struct Declaration {
  std::string name;
  std::optional<Dtype> dtype;  // absent for a placeholder
  char placeholder = 0;
  bool raw = false;
};

std::vector<Declaration> parse_declarations(std::string_view list);

// A declared parameter, bound to the argument of a call.
struct Argument {
  std::string name;
  // Outputs that are not raw arrive as kInOut. The body's parameter becomes kOutput where the
  // code surely assigns it before any read.
  Parameter parameter;
  int ndim = 0;              // of a raw array
  bool c_contiguous = true;  // of a raw array
};

struct Binding {
  std::string kernel_name;  // the user's, for messages only
  std::vector<Argument> arguments;
  std::map<char, Dtype> placeholders;
  bool has_fp64 = true;  // without it, double literals and variables are float
  // For `_ind.get()`: the last so many arguments are int64 scalars that hold the loop's shape.
  std::optional<int> loop_ndim;
};

struct ElementwiseSource {
  std::string operation, preamble, loop_prep, after_loop;
  Options options;
};

struct ReductionSource {
  std::string map_expr, reduce_expr, post_map_expr, identity, preamble;
  std::string reduce_type;  // a C++ type name; empty for the first output's type
  Options options;
};

// Whether it may use `_ind` for more than its size.
bool may_need_loop_shape(const ElementwiseSource& source);

Body translate(const ElementwiseSource& source, const Binding& binding);
Body translate(const ReductionSource& source, const Binding& binding);

}  // namespace clarray::dialect
