// Elements that are only moved go as their bits. NaN payloads and subnormals then survive, dtypes
// of one size share a kernel, and float64 needs no support from the device.
#pragma once

#include "array/parts.h"

namespace clarray::ops {

using clarray::as_bits;

// `value`, which is a number or has this dtype already.
Operand as_bits(const Operand& value, Dtype dtype, int device);

}  // namespace clarray::ops
