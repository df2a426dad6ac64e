#include "clarray/array.h"

#include "array/memory_observer.h"
#include "array/shape.h"
#include "runtime/allocation.h"
#include "runtime/fail.h"

namespace clarray {
namespace {

thread_local MemoryObserver* memory_observer = nullptr;

// Whether the elements are packed when the axes are taken from `first` in steps of `step`.
bool is_packed(const Array& array, int first, int step) {
  if (array.size() == 0) return true;
  int64_t expected = 1;
  for (int axis = first; axis >= 0 && axis < array.ndim(); axis += step) {
    const int64_t length = array.shape()[axis];
    if (length != 1 && array.strides()[axis] != expected) return false;
    expected *= length;
  }
  return true;
}

// In doubles, which cannot overflow and are exact for any memory that exists.
bool stays_within(const Dims& shape, const Dims& strides, int64_t offset, uint64_t capacity) {
  auto first = static_cast<double>(offset);
  double last = first;
  for (int axis = 0; axis < shape.size(); ++axis) {
    const double reach = static_cast<double>(shape[axis] - 1) * static_cast<double>(strides[axis]);
    (reach < 0 ? first : last) += reach;
  }
  return first >= 0 && last < static_cast<double>(capacity);
}

}  // namespace

void set_memory_observer(MemoryObserver* observer) { memory_observer = observer; }
const MemoryObserver* current_memory_observer() { return memory_observer; }

Array::View::View(std::shared_ptr<runtime::Allocation> allocation, bool holds, const Dims& shape,
                  const Dims& strides, int64_t offset, Dtype dtype, bool writeable)
    : allocation(std::move(allocation)),
      offset(offset),
      size(shape.product()),
      device(this->allocation->device()),
      dtype(dtype),
      holds(holds),
      writeable(writeable),
      shape(shape),
      strides(strides) {
  if (holds) this->allocation->hold();
}

Array::View::~View() {
  if (!holds) return;
  allocation->let_go();
  if (memory_observer != nullptr && !allocation->has_views()) {
    memory_observer->note_dropped(*allocation);
  }
}

Array::Array(const Dims& shape, Dtype dtype, int device) {
  const int64_t bytes = checked_size(shape, dtype) * itemsize(dtype);
  const bool is_observed = memory_observer != nullptr && bytes > 0;
  view_ = std::make_shared<View>(std::make_shared<runtime::Allocation>(device, bytes), !is_observed,
                                 shape, contiguous_strides(shape), 0, dtype, true);
  if (is_observed) *this = memory_observer->admit(*this);
}

bool Array::is_c_contiguous() const { return is_packed(*this, ndim() - 1, -1); }

bool Array::is_f_contiguous() const { return is_packed(*this, 0, 1); }

uint64_t Array::allocation_bytes() const { return allocation().bytes(); }

uint64_t Array::address() const { return allocation().address() + offset() * itemsize(dtype()); }

Array Array::view(const Dims& shape, const Dims& strides, int64_t offset, Dtype dtype) const {
  if (shape.size() != strides.size()) {
    fail<ValueError>("shape {} and strides {} differ in length", to_string(shape),
                     to_string(strides));
  }
  const int64_t size = checked_size(shape, dtype);
  if (size == 0) {
    offset = 0;
  } else if (!stays_within(shape, strides, offset, allocation_bytes() / itemsize(dtype))) {
    fail<ValueError>(
        "a {} view of shape {}, with strides {} and offset {} in elements, reaches outside its {} "
        "bytes of memory",
        name_of(dtype), to_string(shape), to_string(strides), offset, allocation_bytes());
  }
  return Array(std::make_shared<View>(view_->allocation, true, shape, strides, offset, dtype,
                                      is_writeable()));
}

Array Array::read_only() const {
  return Array(std::make_shared<View>(view_->allocation, true, shape(), strides(), offset(),
                                      dtype(), false));
}

Array Array::unheld() const {
  return Array(std::make_shared<View>(view_->allocation, false, shape(), strides(), offset(),
                                      dtype(), is_writeable()));
}

Array Array::unheld(std::shared_ptr<runtime::Allocation> allocation, const Dims& shape,
                    const Dims& strides, int64_t offset, Dtype dtype) {
  return Array(
      std::make_shared<View>(std::move(allocation), false, shape, strides, offset, dtype, true));
}

}  // namespace clarray
