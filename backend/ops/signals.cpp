#include "clarray/signals.h"

#include "clarray/complex.h"
#include "clarray/indexing.h"
#include "clarray/promotion.h"
#include "clarray/views.h"
#include "ops/casting.h"
#include "ops/edges.h"
#include "ops/reduction.h"
#include "runtime/fail.h"
#include "runtime/kernel_files.h"

namespace clarray {
namespace {

using ops::Passing;

// The value of `interp` beyond one end, or one part of it.
Operand end_value(const std::optional<Operand>& given, const Array& nearest, bool is_imaginary) {
  const Operand value = given.value_or(nearest);
  if (!is_complex(nearest.dtype())) ops::check_real("interp of real values", value.dtype());
  const Array* array = value.array();
  if (array == nullptr) return is_imaginary ? value.scalar()->imag() : value.scalar()->to_double();
  return is_imaginary ? imag(*array) : real(*array);
}

// Overlapping rows of `width` samples, the first of which starts at `first`. Whatever they have
// from beyond the signal is not set.
Array windows_of(const Array& signal, int64_t first, int64_t count, int64_t width) {
  const int64_t span = count + width - 1;
  const int64_t low = std::max<int64_t>(first, 0), high = std::min(first + span, signal.size());
  Array samples = narrow(signal, 0, low, high - low);
  if (samples.size() < span) {
    const Array padded({span}, signal.dtype(), signal.device());
    engine::copy("convolve", narrow(padded, 0, low - first, high - low), samples);
    samples = padded;
  }
  const int64_t step = samples.strides()[0];
  return samples.view({count, width}, {step, step}, samples.offset());
}

}  // namespace

Array convolve(const Array& a, const Array& v, int64_t start, int64_t length) {
  if (a.ndim() != 1 || v.ndim() != 1) {
    fail<ValueError>("convolve: the arrays must be 1-d, not of shapes {} and {}",
                     to_string(a.shape()), to_string(v.shape()));
  }
  if (start < 0 || length < 0 || length > a.size() + v.size() - 1 - start) {
    fail<ValueError>("convolve: shapes {} and {} do not give {} elements from {}",
                     to_string(a.shape()), to_string(v.shape()), length, start);
  }
  if (v.size() > a.size()) return convolve(v, a, start, length);
  Array result({length}, result_type({a, v}), a.device());
  const Dtype dtype = ops::widened(result.dtype());
  const engine::BodyPtr& body = ops::builtin_body(ops::typed_name("convolve", dtype), [&] {
    dialect::Body sums;
    sums.source = runtime::kernel_file("reductions/convolve.cl");
    sums.parameters = {{dtype, Passing::kInput},
                       {dtype, Passing::kInput},
                       {Dtype::kInt64, Passing::kUniform},
                       {Dtype::kInt64, Passing::kUniform},
                       {dtype, Passing::kOutput}};
    sums.accumulator_bytes = std::max(itemsize(dtype), 4);
    sums.uses_index = sums.takes_complex = true;
    return ops::Recipe{
        dtype,
        sums,
        {{"A", is_inexact(dtype) ? "T" : "U"}, {"IS_BOOL", ops::flag(dtype == Dtype::kBool)}}};
  });
  if (length == 0) return result;
  const int64_t first = start + 1 - v.size();
  engine::KernelCommand command{
      body,
      {length, v.size()},
      {windows_of(a, first, length, v.size()), flip(v), first, a.size(), expand_dims(result, {1})},
      AxisSet().set(1)};
  command.geometry.reach = a.size() + v.size();
  engine::submit("convolve", std::move(command));
  return result;
}

Array interp(const Array& x, const Array& knots, const Array& heights,
             const std::optional<Operand>& left, const std::optional<Operand>& right) {
  if (knots.ndim() != 1 || knots.size() == 0 || knots.shape() != heights.shape()) {
    fail<ValueError>(
        "interp: xp and fp must be 1-d, alike and not empty, but have shapes {} and {}",
        to_string(knots.shape()), to_string(heights.shape()));
  }
  ops::check_real("interp", knots.dtype());
  ops::check_number("interp", "left", left);
  ops::check_number("interp", "right", right);
  const Dtype dtype = default_float(x.device());
  for (const Array* table : {&knots, &heights}) {
    engine::check_precision("interp", table->dtype(), x.device());
  }
  const engine::BodyPtr& body = ops::builtin_body(ops::typed_name("interp", dtype), [&] {
    dialect::Body line;
    line.source.append(runtime::kernel_file("edges.cl"))
        .append(runtime::kernel_file("polyline.cl"));
    line.parameters = {
        {dtype, Passing::kInput}, {dtype, Passing::kRawInput}, {dtype, Passing::kRawInput}};
    line.parameters.resize(5, {dtype, Passing::kInput});
    line.parameters.push_back({dtype, Passing::kOutput});
    return ops::Recipe{dtype, line, {{"X", "T"}}};
  });
  Array result(x.shape(), is_complex(heights.dtype()) ? complex_holding(dtype) : dtype, x.device());
  const Array table = engine::contiguous_as(knots, dtype);
  const auto fill = [&](bool is_imaginary) {
    const auto part = is_imaginary ? imag : real;
    engine::KernelCommand command{
        body,
        x.shape(),
        {x, table, engine::contiguous_as(part(heights), dtype),
         end_value(left, get_item(heights, {0}), is_imaginary),
         end_value(right, get_item(heights, {-1}), is_imaginary), part(result)}};
    command.geometry.steps = ops::search_steps(x.size(), knots.size());
    engine::submit("interp", std::move(command));
  };
  fill(false);
  if (is_complex(heights.dtype())) fill(true);
  return result;
}

}  // namespace clarray
