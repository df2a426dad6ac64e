// Views of elements as their bits, and as their parts.
#pragma once

#include "clarray/views.h"

namespace clarray {

inline Array as_bits(const Array& array) { return reinterpret(array, bits_dtype(array.dtype())); }

enum class Part : uint8_t { kReal, kImaginary };

// A view of one part of each element of a complex array.
inline Array part_of(const Array& array, Part part) {
  Dims strides = array.strides();
  for (int64_t& stride : strides) stride *= 2;
  return array.view(array.shape(), strides, 2 * array.offset() + static_cast<int>(part),
                    real_dtype(array.dtype()));
}

}  // namespace clarray
