// The OpenCL C of a row of ufunc_table.inc, for the kernels that apply or fold it.
#pragma once

#include "clarray/ufunc.h"
#include "ops/builtin.h"

namespace clarray::ops {

// The row's expression for `dtype`, or kNext or kRefuse.
std::string_view ufunc_code(const Ufunc& ufunc, Dtype dtype);

// A recipe whose body is the ufunc, applied to each element.
Recipe ufunc_map(const Ufunc& ufunc, const UfuncLoop& loop);

// The start of a recipe, which defines `LOCAL(apply)(operands..., site)` to return the result. If
// the ufunc is reorderable, `site` may be null and NEUTRAL is a T.
Recipe ufunc_function(const Ufunc& ufunc, const UfuncLoop& loop);

}  // namespace clarray::ops
