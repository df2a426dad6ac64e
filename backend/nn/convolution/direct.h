#pragma once

#include <optional>

#include "nn/window.h"

namespace clarray::nn {

// Gives each element of `x` the sum of the `shares` that lie on it. Those are (planes, taps,
// outputs) and C-contiguous, and `x` ends in the window's inputs.
void add_shares(std::string_view op, const Window& window, const Array& shares,
                const std::optional<Array>& bias, const Array& x);

}  // namespace clarray::nn
