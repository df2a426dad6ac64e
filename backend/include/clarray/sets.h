// Arrays as sets.
#pragma once

#include "clarray/array.h"

namespace clarray {

// Whether each element equals one of `members` or, with `invert`, none. NaN equals nothing.
Array isin(const Array& elements, const Array& members, bool invert = false);

}  // namespace clarray
