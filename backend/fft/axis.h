// Transforms along one axis. Each gives a new array, multiplied by `scale`. No size is zero.
#pragma once

#include "fft/passes.h"

namespace clarray::fft {

// Of a complex array.
Array transform(const Array& array, int axis, Direction direction, double scale);

// Of a real array, into `dtype`; and back, to signals of that length.
Array real_to_spectrum(const Array& array, int axis, Dtype dtype, double scale);
Array spectrum_to_real(const Array& array, int axis, int64_t length, double scale);

}  // namespace clarray::fft
