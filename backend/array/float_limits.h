#pragma once

#include <cfloat>

#include "clarray/dtype.h"

namespace clarray {

struct FloatLimits {
  double epsilon, smallest;  // the gap above one, and the least normal number
};

// Of float32 or float64, or of the parts of a complex dtype.
inline FloatLimits limits_of(Dtype dtype) {
  return real_dtype(dtype) == Dtype::kFloat64 ? FloatLimits{DBL_EPSILON, DBL_MIN}
                                              : FloatLimits{FLT_EPSILON, FLT_MIN};
}

}  // namespace clarray
