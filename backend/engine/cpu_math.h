#pragma once

#include <string>
#include <string_view>

namespace clarray::engine {

// The text of kernels/cpu_math/, which gives a CPU's kernels math functions that vectorise. It is
// empty if `source` names none of them.
std::string cpu_math_for(std::string_view source);

}  // namespace clarray::engine
