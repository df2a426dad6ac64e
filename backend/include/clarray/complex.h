// The parts of complex arrays. ufunc_table.inc says which elementwise ops take such arrays.
#pragma once

#include "clarray/array.h"

namespace clarray {

// Of a complex array, these are views. A real array is its own real part, and its imaginary part is
// a new array of zeros.
Array real(const Array& array);
Array imag(const Array& array);

// The angle from the positive real axis, from -pi to pi.
Array angle(const Array& array, bool in_degrees = false);

}  // namespace clarray
