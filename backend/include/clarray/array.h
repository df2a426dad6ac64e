// The array, a handle to a view of device memory, and the operand, which is an array or a scalar.
#pragma once

#include <memory>
#include <type_traits>
#include <variant>

#include "clarray/device.h"
#include "clarray/dims.h"
#include "clarray/dtype.h"
#include "clarray/scalar.h"

namespace clarray {

namespace runtime {
class Allocation;
}

// A handle to a strided view of device memory. Copies are cheap and share the elements, so `const`
// protects the handle alone.
class Array {
 public:
  // A new C-contiguous array whose elements are not set.
  Array(const Dims& shape, Dtype dtype, int device = current_device());

  const Dims& shape() const { return view_->shape; }
  const Dims& strides() const { return view_->strides; }  // in elements
  int64_t offset() const { return view_->offset; }        // in elements, into the allocation
  Dtype dtype() const { return view_->dtype; }
  int ndim() const { return shape().size(); }
  int64_t size() const { return view_->size; }
  int64_t nbytes() const { return size() * itemsize(dtype()); }
  int device() const { return view_->device; }
  bool is_writeable() const { return view_->writeable; }
  bool is_c_contiguous() const;
  bool is_f_contiguous() const;

  runtime::Allocation& allocation() const { return *view_->allocation; }
  bool shares_allocation(const Array& other) const { return &allocation() == &other.allocation(); }
  uint64_t allocation_bytes() const;

  // Of the first element. Addresses are synthetic: they subtract and compare, and that is all.
  uint64_t address() const;

  // Another view of the same memory. Throws ValueError if it would reach outside the allocation.
  Array view(const Dims& shape, const Dims& strides, int64_t offset, Dtype dtype) const;
  Array view(const Dims& shape, const Dims& strides, int64_t offset) const {
    return view(shape, strides, offset, dtype());
  }
  Array read_only() const;

  // The same view, for the engine: it keeps the memory, but does not show that anyone wants it.
  Array unheld() const;
  static Array unheld(std::shared_ptr<runtime::Allocation> allocation, const Dims& shape,
                      const Dims& strides, int64_t offset, Dtype dtype);

 private:
  struct View {
    View(std::shared_ptr<runtime::Allocation> allocation, bool holds, const Dims& shape,
         const Dims& strides, int64_t offset, Dtype dtype, bool writeable);
    View(const View&) = delete;
    View& operator=(const View&) = delete;
    ~View();

    std::shared_ptr<runtime::Allocation> allocation;
    int64_t offset;
    int64_t size;
    int device;
    Dtype dtype;
    bool holds, writeable;
    Dims shape, strides;
  };

  explicit Array(std::shared_ptr<const View> view) : view_(std::move(view)) {}

  std::shared_ptr<const View> view_;
};

// What an op takes: an array or a scalar.
class Operand {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  Operand(Array array) : value_(std::move(array)) {}
  Operand(Scalar scalar) : value_(scalar) {}
  template <typename T, typename = std::enable_if_t<kIsNumber<T>>>
  Operand(T number) : value_(Scalar(number)) {}
  // NOLINTEND(google-explicit-constructor)

  // One of these is null.
  const Array* array() const { return std::get_if<Array>(&value_); }
  const Scalar* scalar() const { return std::get_if<Scalar>(&value_); }

  Dtype dtype() const { return array() != nullptr ? array()->dtype() : scalar()->dtype(); }
  bool is_weak() const { return scalar() != nullptr && scalar()->is_weak(); }

 private:
  std::variant<Array, Scalar> value_;
};

}  // namespace clarray
