#include "array/shape.h"

#include <cstdlib>

#include "runtime/fail.h"

namespace clarray {

void Dims::spill() {
  if (values_ != inline_) return;
  values_ = new int64_t[kMaxNdim];
  std::copy(inline_, inline_ + size_, values_);
}

void Dims::grow() {
  if (size_ == kMaxNdim) fail<ValueError>("an array has at most {} dimensions", kMaxNdim);
  spill();
}

std::string to_string(const Dims& dims) {
  std::string text = "(";
  for (int i = 0; i < dims.size(); ++i) text += fmt::format("{}{}", i > 0 ? ", " : "", dims[i]);
  return text + (dims.size() == 1 ? ",)" : ")");
}

int64_t checked_size(const Dims& shape, Dtype dtype) {
  double bytes = itemsize(dtype);
  for (const int64_t length : shape) {
    if (length < 0) fail<ValueError>("negative dimensions are not allowed: {}", to_string(shape));
    if (length > 0) bytes *= static_cast<double>(length);
  }
  if (bytes >= 0x1p62) {
    fail<ValueError>("array is too big: shape {} of {}", to_string(shape), name_of(dtype));
  }
  return shape.product();
}

Dims contiguous_strides(const Dims& shape) {
  Dims strides = shape;
  int64_t stride = 1;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    strides[axis] = stride;
    stride *= std::max<int64_t>(shape[axis], 1);
  }
  return strides;
}

int normalize_axis(int64_t axis, int ndim) {
  if (axis < -ndim || axis >= ndim) throw AxisError(axis, ndim);
  return static_cast<int>(axis < 0 ? axis + ndim : axis);
}

Dims normalize_axes(std::string_view op, const Dims& axes, int ndim) {
  Dims result;
  for (const int64_t axis : axes) result.push_back(normalize_axis(axis, ndim));
  if (static_cast<int>(to_set(result).count()) != axes.size()) {
    fail<ValueError>("{}: repeated axis in {}", op, to_string(axes));
  }
  return result;
}

AxisSet to_set(const Dims& axes) {
  AxisSet set;
  for (const int64_t axis : axes) set.set(axis);
  return set;
}

Dims without(const Dims& dims, const AxisSet& axes) {
  Dims result;
  for (int axis = 0; axis < dims.size(); ++axis) {
    if (!axes[axis]) result.push_back(dims[axis]);
  }
  return result;
}

Dims permuted(const Dims& dims, const Dims& axes) {
  Dims result;
  for (const int64_t axis : axes) result.push_back(dims[axis]);
  return result;
}

Dims broadcast_shapes(std::string_view op, const Dims& a, const Dims& b) {
  const Dims& shorter = a.size() < b.size() ? a : b;
  Dims result = a.size() < b.size() ? b : a;
  const int lead = result.size() - shorter.size();
  for (int axis = 0; axis < shorter.size(); ++axis) {
    int64_t& length = result[lead + axis];
    if (length == 1) {
      length = shorter[axis];
    } else if (shorter[axis] != 1 && shorter[axis] != length) {
      fail<ValueError>("{}: operands could not be broadcast together with shapes {} and {}", op,
                       to_string(a), to_string(b));
    }
  }
  return result;
}

Dims broadcast_shape(std::string_view op, const std::vector<Operand>& operands) {
  Dims shape;
  for (const Operand& operand : operands) {
    if (const Array* array = operand.array()) shape = broadcast_shapes(op, shape, array->shape());
  }
  return shape;
}

bool broadcasts_to(const Dims& from, const Dims& to) {
  if (from.size() > to.size()) return false;
  return std::equal(from.begin(), from.end(), to.end() - from.size(),
                    [](int64_t have, int64_t want) { return have == 1 || have == want; });
}

void refuse_output(std::string_view op, const Dims& result, const Array& out) {
  fail<ValueError>("{}: a result of shape {} does not fit an output of shape {}", op,
                   to_string(result), to_string(out.shape()));
}

Dims broadcast_strides(const Array& array, const Dims& shape) {
  Dims strides = Dims::filled(shape.size() - array.ndim(), 0);
  for (int axis = 0; axis < array.ndim(); ++axis) {
    strides.push_back(array.shape()[axis] == 1 ? 0 : array.strides()[axis]);
  }
  return strides;
}

// From the last axis back, the old axes form runs that are contiguous among themselves. The new
// axes must split each run exactly.
std::optional<Dims> reshaped_strides(const Array& array, const Dims& shape) {
  if (array.is_c_contiguous()) return contiguous_strides(shape);
  Dims strides = shape;
  int old_axis = array.ndim() - 1;
  int64_t stride = 1;
  int64_t run = 1;  // what is left of the current run
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    while (run % shape[axis] != 0) {
      if (old_axis < 0) return std::nullopt;
      const int64_t length = array.shape()[old_axis];
      const int64_t old_stride = array.strides()[old_axis--];
      if (length == 1) continue;
      if (run == 1) stride = old_stride;
      if (old_stride != stride * run) return std::nullopt;
      run *= length;
    }
    strides[axis] = stride;
    stride *= shape[axis];
    run /= shape[axis];
  }
  return strides;
}

Extent extent_of(const Array& array) {
  Extent extent{array.offset(), array.offset()};
  for (int axis = 0; axis < array.ndim(); ++axis) {
    const int64_t reach = (array.shape()[axis] - 1) * array.strides()[axis];
    (reach < 0 ? extent.first : extent.last) += reach;
  }
  return extent;
}

bool may_overlap(const Array& a, const Array& b) {
  if (!a.shares_allocation(b) || a.size() == 0 || b.size() == 0) return false;
  const auto starts_before_end = [](const Array& x, const Array& y) {
    return extent_of(x).first * itemsize(x.dtype()) < (extent_of(y).last + 1) * itemsize(y.dtype());
  };
  return starts_before_end(a, b) && starts_before_end(b, a);
}

bool is_same_view(const Array& a, const Array& b, const Dims& a_shape, const Dims& b_shape) {
  return a.offset() == b.offset() && itemsize(a.dtype()) == itemsize(b.dtype()) &&
         a_shape == b_shape && broadcast_strides(a, a_shape) == broadcast_strides(b, b_shape);
}

// Each axis must step past all that the shorter-stepping axes span.
bool may_repeat_elements(const Array& array) {
  for (int axis = 0; axis < array.ndim(); ++axis) {
    const int64_t step = std::abs(array.strides()[axis]);
    int64_t span = 0;
    for (int other = 0; other < array.ndim(); ++other) {
      const int64_t other_step = std::abs(array.strides()[other]);
      if (other != axis && other_step <= step) span += (array.shape()[other] - 1) * other_step;
    }
    if (array.shape()[axis] > 1 && step <= span) return true;
  }
  return false;
}

bool is_whole(const Array& array) {
  return static_cast<uint64_t>(array.nbytes()) == array.allocation_bytes() &&
         !may_repeat_elements(array);
}

int device_of(const std::vector<Operand>& operands) {
  for (const Operand& operand : operands) {
    if (const Array* array = operand.array()) return array->device();
  }
  return current_device();
}

}  // namespace clarray
