// The dtype of a result, by NumPy 2's rules.
#pragma once

#include <vector>

#include "clarray/array.h"

namespace clarray {

// float64, or float32 on a device without double precision.
Dtype default_float(int device = current_device());

// The dtype in which operands combine, by NumPy 2's rules: a weak scalar matters only if it is of a
// higher kind than all the rest. A wide integer and a narrower float meet in the default float.
Dtype result_type(const std::vector<Operand>& operands);

}  // namespace clarray
