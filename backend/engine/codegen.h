#pragma once

#include <string>

#include "engine/plan.h"

namespace clarray::engine {

inline constexpr const char* kKernelName = "clarray_kernel";

// A whole OpenCL C program for the plan. Its kernel takes the operands, the fault record if the
// body may fault, the numbers, and then a reduction's own arguments (kernels/reduce.cl).
//
// With several `parts`, it is a batch: it takes all that once for each part, and the parts' groups
// follow one another in one grid. A part's `first_group` is minus the number of groups before it.
std::string generate_source(const Plan& plan, int parts, const Tuning& tuning, bool has_fp64);

// `source` after kernels/prelude.cl, and the files that go with that.
std::string with_prelude(const std::string& source, bool is_wide, const Tuning& tuning,
                         bool has_fp64);

}  // namespace clarray::engine
