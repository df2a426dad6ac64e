#include "clarray/complex.h"

#include "array/parts.h"
#include "clarray/creation.h"
#include "clarray/ufunc.h"
#include "engine/command.h"

namespace clarray {

Array real(const Array& array) {
  return is_complex(array.dtype()) ? part_of(array, Part::kReal) : array;
}

Array imag(const Array& array) {
  if (is_complex(array.dtype())) return part_of(array, Part::kImaginary);
  Array zeros = empty_like(array, array.dtype(), Order::kKeep);
  engine::copy("imag", zeros, 0);
  return zeros;
}

Array angle(const Array& array, bool in_degrees) {
  const Array result =
      is_complex(array.dtype()) ? arctan2(imag(array), real(array)) : arctan2(0, array);
  return in_degrees ? degrees(result) : result;
}

}  // namespace clarray
