// Copies between the host and a device. Host memory holds the elements packed in C order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "clarray/array.h"
#include "clarray/error.h"

namespace clarray {

// Returns once `source` may be reused, which on a discrete GPU is before the device has the data.
void upload(const Array& destination, const void* source);

// Waits for the data, and throws any fault that an earlier kernel found.
void download(const Array& source, void* destination);

// Waits for the device, and gives the address of the array's first element, from which its strides
// apply. On a device that shares the host's memory nothing is copied. Until the pointer and all its
// copies are gone, an op on the array or on any view of its memory throws ValueError.
std::shared_ptr<std::byte> map_to_host(const Array& array);

enum class HostAccess : uint8_t { kRead, kWrite, kReadWrite };

// Takes a piece's memory, which lasts for the call, and its first byte and length in the array.
using PieceVisitor = std::function<void(std::byte* data, size_t start, size_t bytes)>;

// Passes a C-contiguous array through the host in pieces of `piece_bytes`, as for MPI to send or
// reduce. The pieces are pinned, and their transfers overlap the visits. On a device that shares
// the host's memory the array is mapped instead, so no op may use it until this returns.
void relay(const Array& array, HostAccess access, const PieceVisitor& visit,
           size_t piece_bytes = kMostPieceBytes);

// A copy on another device, of any platform. It waits for the work that makes the array.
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
void check_element_type(const std::string& op, const Array& array) {
  if (array.dtype() == dtype_of<T>()) return;
  throw TypeError(op + ": the array is " + std::string(name_of(array.dtype())) + ", not " +
                  std::string(name_of(dtype_of<T>())) + "; use astype");
}

template <typename T>
std::vector<T> to_vector(const Array& array) {
  check_element_type<T>("to_vector", array);
  std::vector<T> values(array.size());
  download(array, values.data());
  return values;
}

// The elements of a C-contiguous array, mapped by `map_to_host` for as long as this lives. T must
// be const if the array is read-only.
template <typename T>
class HostSpan {
 public:
  explicit HostSpan(const Array& array) : size_(array.size()) {
    check_element_type<std::remove_const_t<T>>("HostSpan", array);
    if (!array.is_c_contiguous())
      throw ValueError("HostSpan: the array is not contiguous; copy it");
    if (!array.is_writeable() && !std::is_const_v<T>) {
      throw ValueError("HostSpan: the array is read-only; make the element type const");
    }
    data_ = map_to_host(array);
  }

  T* data() const { return reinterpret_cast<T*>(data_.get()); }
  size_t size() const { return size_; }
  T* begin() const { return data(); }
  T* end() const { return data() + size_; }
  T& operator[](size_t index) const { return data()[index]; }

 private:
  std::shared_ptr<std::byte> data_;
  size_t size_;
};

}  // namespace clarray
