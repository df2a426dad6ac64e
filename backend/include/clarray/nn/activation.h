// Activations and softmax, for float arrays. Each gradient takes the function's result `y`, and the
// gradient `gy` with respect to that, of the same shape and dtype.
#pragma once

#include "clarray/array.h"

namespace clarray::nn {

Array relu(const Array& x);
Array relu_gradient(const Array& y, const Array& gy);

// min(max(x, 0), ceiling). The gradient is zero at both corners.
Array clipped_relu(const Array& x, double ceiling);
Array clipped_relu_gradient(const Array& y, const Array& gy, double ceiling);

Array sigmoid(const Array& x);
Array sigmoid_gradient(const Array& y, const Array& gy);

Array tanh(const Array& x);
Array tanh_gradient(const Array& y, const Array& gy);

// An entry of -infinity has probability zero. A row of nothing else, or one with NaN or +infinity,
// gives NaN throughout.
Array softmax(const Array& x, int64_t axis = -1);
Array softmax_gradient(const Array& y, const Array& gy, int64_t axis = -1);

Array log_softmax(const Array& x, int64_t axis = -1);
Array log_softmax_gradient(const Array& y, const Array& gy, int64_t axis = -1);

}  // namespace clarray::nn
