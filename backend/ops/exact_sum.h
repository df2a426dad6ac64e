// Scattered sums that repeat bit for bit: see kernels/exact_sum.cl.
#pragma once

#include "ops/builtin.h"

namespace clarray::ops {

// Makes a body that calls `take_term`, less its last two parameters, which are `bits` and `sums`.
using TermsBody = std::function<dialect::Body()>;

// The temporary memory for each sum.
int64_t exact_sum_bytes(Dtype dtype);

// Runs `command`, which lacks its body and those two operands, and writes the sums to `totals` in C
// order. None takes more than `most_terms`. `name` is that of the body. With `increases`, they are
// added to `totals` instead, unless the body has set the last word of `sums`.
void sum_exactly(std::string_view op, std::string_view name, const TermsBody& make_body,
                 engine::KernelCommand command, int64_t most_terms, const Array& totals,
                 bool increases = false);

}  // namespace clarray::ops
