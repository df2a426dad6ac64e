// Convolution and interpolation of 1-d arrays.
#pragma once

#include <optional>

#include "clarray/array.h"

namespace clarray {

// `length` elements from `start` of the full convolution, which has `a.size() + v.size() - 1`.
// Each is summed directly.
Array convolve(const Array& a, const Array& v, int64_t start, int64_t length);

// The height at each `x` of the straight lines through the points, whose `knots` rise. Beyond them
// it is `left` and `right`, or else the nearest height. It is computed in the default float.
Array interp(const Array& x, const Array& knots, const Array& heights,
             const std::optional<Operand>& left = std::nullopt,
             const std::optional<Operand>& right = std::nullopt);

// Symmetric windows of `count` points, in the default float. A count with a fraction spaces the
// points as in NumPy.
Array bartlett(double count);
Array blackman(double count);
Array hamming(double count);
Array hanning(double count);
Array kaiser(double count, double beta);

}  // namespace clarray
