// Makes the bodies of built-in ops from OpenCL C that is generic in its dtype.
#pragma once

#include <functional>
#include <string>

#include "dialect/spelling.h"
#include "engine/command.h"

namespace clarray::ops {

using dialect::Macros;
using dialect::Passing;

// `body.source` is compiled with `macros` defined, and also with
//   NAME, LOCAL(x)       the body's name, and a file-scope name of its own
//   T                    the value type of `dtype`
//   U                    an unsigned type at least as wide, in which integers wrap safely
//   IS_FLOAT, IS_SIGNED  0 or 1
// and, if `dtype` is complex, with those of kernels/complex.cl.
struct Recipe {
  Dtype dtype;
  dialect::Body body;
  Macros macros;
};

// The body called `name`. `recipe` is asked only the first time.
const engine::BodyPtr& builtin_body(const std::string& name, const std::function<Recipe()>& recipe);

// "NAME_float32"
std::string typed_name(std::string_view name, Dtype dtype);

inline std::string flag(bool value) { return value ? "1" : "0"; }

}  // namespace clarray::ops
