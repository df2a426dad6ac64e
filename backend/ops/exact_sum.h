// Scattered sums that repeat bit for bit: see kernels/exact_sum.
#pragma once

#include "ops/builtin.h"

namespace clarray::ops {

// The terms that a body hands to `take_term`.
struct Terms {
  std::string_view name;                     // of the body
  std::function<dialect::Body()> make_body;  // less its last two parameters, `bits` and `sums`
  engine::KernelCommand command;             // which lacks the body and those two operands
  int64_t most_for_a_sum;
  bool are_scattered = false;  // each element gives one, which may be far from its neighbour's
};

// The temporary memory for each sum, if the terms are not scattered.
int64_t exact_sum_bytes(Dtype dtype);

// Writes the sums to `totals` in C order. With `increases`, they are added to `totals` instead,
// unless the body has set the last word of `sums`.
void sum_exactly(std::string_view op, const Terms& terms, const Array& totals,
                 bool increases = false);

}  // namespace clarray::ops
