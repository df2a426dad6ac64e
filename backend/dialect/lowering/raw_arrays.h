// CuPy's `raw` arrays and its indexer, `_ind`.
#pragma once

#include <string_view>

#include "dialect/lowering/emitter.h"

namespace clarray::dialect {

// `index` counts in C order, or is a list, an array or a pointer with an index for each axis.
Value raw_element(Emitter& out, const Value& array, Value index);

// `x.size()`, `x.shape()`, `_ind.get()` and the like.
Value builtin_member(Emitter& out, const Value& object, std::string_view name);

}  // namespace clarray::dialect
