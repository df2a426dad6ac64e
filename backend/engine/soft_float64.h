// Storing and casting float64 on devices that cannot compute in it.
#pragma once

#include "engine/command.h"

namespace clarray::engine {

// A body for a cast between float64 and another real dtype. It takes the float64 side as uint64.
const BodyPtr& soft_cast_body(Dtype from, Dtype to);

// The uint64 with the bits of `value` as a float64.
Scalar float64_bits(const Scalar& value);

}  // namespace clarray::engine
