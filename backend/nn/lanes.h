// What a body needs in order to use kernels/nn/lanes.cl.
#pragma once

#include "ops/builtin.h"

namespace clarray::nn {

inline constexpr int kLanes = 16;

// IN_LANES; STORED, IS_HALF, LOAD and STORE for arrays of `stored`; and the types V and M, which
// hold a value and an integer for each lane. TO_V converts the second to the first.
ops::Macros lane_macros(Dtype stored, bool in_lanes);

}  // namespace clarray::nn
