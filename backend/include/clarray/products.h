// Matrix products, with NumPy's meanings.
#pragma once

#include <optional>

#include "clarray/array.h"

namespace clarray {

// Over the last two axes; the rest broadcast. `out` may overlap an operand.
Array matmul(const Operand& left, const Operand& right,
             const std::optional<Array>& out = std::nullopt);

// Unless an operand is 0-d, `out` must have the dtype of the result.
Array dot(const Operand& left, const Operand& right,
          const std::optional<Array>& out = std::nullopt);

// Sums over the given axes of each, or over the last `count` of `a` and the first `count` of `b`.
Array tensordot(const Array& a, const Array& b, const Dims& a_axes, const Dims& b_axes);
Array tensordot(const Array& a, const Array& b, int64_t count = 2);

}  // namespace clarray
