#include "clarray/creation.h"

#include <cmath>

#include "clarray/manipulation.h"
#include "clarray/promotion.h"
#include "clarray/ufunc.h"
#include "clarray/views.h"
#include "ops/builtin.h"
#include "runtime/fail.h"

namespace clarray {
namespace {

using ops::Passing;

// A new array whose axes lie in memory in this order, slowest first.
Array allocate(const Dims& shape, const Dims& axes, Dtype dtype, int device) {
  const Array packed(permuted(shape, axes), dtype, device);
  Dims strides = shape;
  for (int i = 0; i < axes.size(); ++i) strides[axes[i]] = packed.strides()[i];
  return packed.view(shape, strides, 0);
}

// first + index * step, in `dtype` or, for float16, in float32.
Array ramp(int64_t count, const Scalar& first, const Scalar& step, Dtype dtype) {
  const Dtype computed = dtype == Dtype::kFloat16 ? Dtype::kFloat32 : dtype;
  const engine::BodyPtr body = ops::builtin_body(ops::typed_name("ramp", computed), [&] {
    dialect::Body line;
    line.source =
        "void NAME(T first, T step, T* y, const clarray_site* site) {\n"
        "  *y = (T)((A)first + (A)site->index * (A)step);\n"
        "}";
    line.parameters = {
        {computed, Passing::kInput}, {computed, Passing::kInput}, {computed, Passing::kOutput}};
    line.uses_index = true;
    return ops::Recipe{computed, line, {{"A", is_float(computed) ? "T" : "U"}}};
  });
  Array result({count}, dtype);
  engine::submit("arange", {body, result.shape(), {first, step, result}});
  return result;
}

int64_t count_steps(const Scalar& start, const Scalar& stop, const Scalar& step, bool exact) {
  const double span = stop.to_double() - start.to_double();
  const double count = std::ceil(span / step.to_double());
  if (!(count < 0x1p62)) {
    fail<ValueError>("arange: cannot count from {} to {} in steps of {}", to_string(start),
                     to_string(stop), to_string(step));
  }
  // A quotient that underflows, as with an infinite step, still leaves the start in the range.
  if (count == 0 && span != 0 && (span > 0) == (step.to_double() > 0)) return 1;
  if (!exact || std::abs(span) >= 0x1p62) return static_cast<int64_t>(std::max(count, 0.0));
  const auto distance = static_cast<int64_t>(stop.low_bits() - start.low_bits());
  const auto stride = static_cast<int64_t>(step.to(Dtype::kInt64).low_bits());
  if (distance == 0 || (distance < 0) != (stride < 0)) return 0;
  return distance / stride + (distance % stride != 0 ? 1 : 0);
}

}  // namespace

Array empty(const Dims& shape, Dtype dtype, Order order, int device) {
  if (order == Order::kC) return {shape, dtype, device};
  if (order != Order::kFortran) {
    fail<ValueError>("order '{}' needs an array to follow; use 'C' or 'F'",
                     order == Order::kAny ? 'A' : 'K');
  }
  Dims axes = Dims::range(0, shape.size());
  std::reverse(axes.begin(), axes.end());
  return allocate(shape, axes, dtype, device);
}

Array empty_like(const Array& prototype, Dtype dtype, Order order,
                 const std::optional<Dims>& shape) {
  const Dims& lengths = shape ? *shape : prototype.shape();
  if (order == Order::kKeep && lengths.size() != prototype.ndim()) order = Order::kC;
  if (order == Order::kKeep && !has_order(prototype, Order::kAny)) {
    Dims axes = Dims::range(0, prototype.ndim());
    std::stable_sort(axes.begin(), axes.end(), [&](int64_t a, int64_t b) {
      return std::abs(prototype.strides()[a]) > std::abs(prototype.strides()[b]);
    });
    return allocate(lengths, axes, dtype, prototype.device());
  }
  return empty(lengths, dtype, resolve_order(prototype, order), prototype.device());
}

Order resolve_order(const Array& array, Order order) {
  if (order == Order::kC || order == Order::kFortran) return order;
  return array.is_f_contiguous() && !array.is_c_contiguous() ? Order::kFortran : Order::kC;
}

Array full(const Dims& shape, const Scalar& value, Dtype dtype) {
  Array result(shape, dtype);
  engine::copy("full", result, value);
  return result;
}

Array zeros(const Dims& shape, Dtype dtype) { return full(shape, 0, dtype); }

Array ones(const Dims& shape, Dtype dtype) { return full(shape, 1, dtype); }

Array eye(int64_t rows, int64_t columns, int64_t k, Dtype dtype) {
  Array result = zeros({rows, columns}, dtype);
  engine::copy("eye", diagonal(result, k), 1);
  return result;
}

Array arange(const Scalar& start, const Scalar& stop, const Scalar& step,
             std::optional<Dtype> dtype) {
  const bool exact = !is_float(start.dtype()) && !is_float(stop.dtype()) && !is_float(step.dtype());
  const int64_t count = count_steps(start, stop, step, exact);
  const Dtype result = dtype.value_or(exact ? Dtype::kInt64 : default_float());
  if (result == Dtype::kBool) {
    if (count > 2) fail<TypeError>("arange: a bool range has at most 2 elements, not {}", count);
    return astype(arange(start, stop, step), result);
  }
  if (count == 0) return {{0}, result};
  if (is_complex(result)) return astype(arange(start, stop, step, real_dtype(result)), result);

  // As in NumPy, the step is the difference of the first two elements once they have the dtype.
  const Scalar first = start.to(result);
  const Scalar second = start.to_double() + step.to_double();
  if (is_float(result)) {
    const double difference = count > 1 ? second.to(result).to_double() - first.to_double() : 0;
    return ramp(count, first, difference, result);
  }
  uint64_t difference = 0;
  if (count > 1) {
    difference = exact ? step.low_bits() : second.to(result).low_bits() - first.low_bits();
  }
  return ramp(count, first, Scalar(difference).to(Dtype::kUInt64), result);
}

Array linspace(double start, double stop, int64_t count, bool endpoint,
               std::optional<Dtype> dtype) {
  if (count < 0) fail<ValueError>("linspace: the number of samples, {}, is negative", count);
  const int64_t intervals = std::max<int64_t>(endpoint ? count - 1 : count, 1);
  Array result =
      ramp(count, start, (stop - start) / static_cast<double>(intervals), default_float());
  if (endpoint && count > 1) engine::copy("linspace", narrow(result, 0, count - 1, 1), stop);
  if (!dtype || *dtype == result.dtype()) return result;
  return astype(is_integer(*dtype) ? floor(result) : result, *dtype);
}

}  // namespace clarray
