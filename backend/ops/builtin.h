// Makes the bodies of built-in ops from OpenCL C that is generic in its dtype.
#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "engine/command.h"

namespace clarray::ops {

using dialect::Passing;

using Macros = std::vector<std::pair<std::string_view, std::string>>;

// `body.source` is compiled with `macros` defined, and also with
//   NAME, LOCAL(x)       the body's name, and a file-scope name of its own
//   T                    the value type of `dtype`
//   U                    an unsigned type at least as wide, in which integers wrap safely
//   IS_FLOAT, IS_SIGNED  0 or 1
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
