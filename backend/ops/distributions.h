// What the files behind RandomState share.
#pragma once

#include "clarray/random.h"

namespace clarray::ops {

// `shape`, or else the parameters' own. Throws if they are complex or do not broadcast to it.
Dims sample_shape(std::string_view op, const std::vector<Operand>& parameters,
                  const std::optional<Dims>& shape);

// The logarithms of gamma variates, from which Dirichlet's are made.
const Distribution& log_gamma_distribution();

}  // namespace clarray::ops
