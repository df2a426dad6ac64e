// Copies between the host and a device. Host memory holds the elements packed in C order.
#pragma once

#include <vector>

#include "clarray/array.h"
#include "clarray/error.h"

namespace clarray {

// Returns once `source` may be reused, which is usually before the device has the data.
void upload(const Array& destination, const void* source);

// Waits for the data, and throws any fault that an earlier kernel found.
void download(const Array& source, void* destination);

// A copy on another device.
Array to_device(const Array& array, int device);

template <typename T>
Array from_vector(const std::vector<T>& values, const Dims& shape) {
  Array array(shape, dtype_of<T>());
  if (static_cast<size_t>(array.size()) != values.size()) {
    throw ValueError("from_vector: " + std::to_string(values.size()) +
                     " values do not fill shape " + to_string(shape));
  }
  upload(array, values.data());
  return array;
}

template <typename T>
std::vector<T> to_vector(const Array& array) {
  if (array.dtype() != dtype_of<T>()) {
    throw TypeError("to_vector: the array is " + std::string(name_of(array.dtype())) + ", not " +
                    std::string(name_of(dtype_of<T>())) + "; use astype");
  }
  std::vector<T> values(array.size());
  download(array, values.data());
  return values;
}

}  // namespace clarray
