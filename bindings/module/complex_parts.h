#pragma once

#include <optional>

#include "clarray/array.h"

namespace clarray::python {

// Gives NumPy's ComplexWarning if the cast discards imaginary parts.
void warn_if_discarding(Dtype from, Dtype to);

// The terms of a total in `dtype`. If that is real, they are the real parts, with that warning.
Array terms_for(const Array& array, std::optional<Dtype> dtype);

}  // namespace clarray::python
