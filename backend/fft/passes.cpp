#include "fft/passes.h"

#include "clarray/ufunc.h"
#include "clarray/views.h"
#include "ops/builtin.h"
#include "runtime/arithmetic.h"
#include "runtime/kernel_files.h"

namespace clarray::fft {
namespace {

using ops::Passing;

// A pass takes a multiplication for each element and each of `radix` terms. Small factors share a
// pass up to the first of these, and past the second a convolution takes fewer.
constexpr int64_t kUsualRadix = 16, kLargestRadix = 127;

constexpr double kStepsPerTerm = 16;

Array roots(bool squares, int64_t count, int64_t period, Direction direction, Dtype dtype,
            int device) {
  const engine::BodyPtr& body =
      ops::builtin_body(ops::typed_name(squares ? "chirp" : "roots", dtype), [&] {
        dialect::Body table;
        table.source = runtime::kernel_file("fft/roots.cl");
        table.parameters = {{Dtype::kInt64, Passing::kInput},
                            {real_dtype(dtype), Passing::kInput},
                            {dtype, Passing::kOutput}};
        table.uses_index = table.takes_complex = true;
        return ops::Recipe{dtype, table, {{"SQUARES", ops::flag(squares)}}};
      });
  Array result({count}, dtype, device);
  engine::submit("fft", {body, result.shape(), {period, static_cast<int>(direction), result}});
  return result;
}

// None if the length has a factor that is too large.
std::vector<int64_t> radices_of(int64_t length) {
  std::vector<int64_t> radices{1};
  for (int64_t factor = 2; factor <= kLargestRadix && length > 1; ++factor) {
    for (; length % factor == 0; length /= factor) {
      if (radices.back() > 1 && radices.back() * factor > kUsualRadix) radices.push_back(1);
      radices.back() *= factor;
    }
  }
  return length == 1 ? radices : std::vector<int64_t>();
}

Array run_pass(const Array& rows, const Array& roots, int64_t span, int64_t radix) {
  const Dtype dtype = rows.dtype();
  const engine::BodyPtr& body = ops::builtin_body(ops::typed_name("fft_pass", dtype), [&] {
    dialect::Body pass;
    pass.source = runtime::kernel_file("fft/pass.cl");
    pass.parameters = {
        {dtype, Passing::kRawInput}, {dtype, Passing::kRawInput}, {dtype, Passing::kOutput}};
    pass.uses_index = pass.takes_complex = true;
    return ops::Recipe{dtype, pass};
  });
  const int64_t length = roots.size();
  Array result(rows.shape(), dtype, rows.device());
  engine::KernelCommand command{body, rows.shape(), {reduced_view(rows), roots, result}};
  for (const int64_t divisor : {length, span, span * radix}) command.geometry.add_divisor(divisor);
  for (const int64_t number : {radix, length / radix, length / radix / span}) {
    command.geometry.add(number);
  }
  command.geometry.steps = kStepsPerTerm * static_cast<double>(radix * rows.size());
  engine::submit("fft", std::move(command));
  return result;
}

Array zeros_in_rows(const Array& like, int64_t length) {
  Dims shape = like.shape();
  shape.back() = length;
  Array zeros(shape, like.dtype(), like.device());
  engine::copy("fft", zeros, 0);
  return zeros;
}

// Bluestein's method. Since 2jk = j^2 + k^2 - (k - j)^2, the transform is a convolution with a
// chirp, which may be padded to any length.
Array transform_by_convolution(const Array& rows, Direction direction) {
  const int64_t length = rows.shape().back();
  const int64_t padded = power_of_two_ceil(2 * length - 1);
  const Array weights = chirp(length, 2 * length, direction, rows.dtype(), rows.device());

  const Array filter = zeros_in_rows(weights, padded);
  conjugate.apply({weights}, {narrow(filter, 0, 0, length)});
  conjugate.apply({narrow(weights, 0, 1, length - 1)}, {narrow(flip(filter), 0, 0, length - 1)});
  const Array response =
      transform_in_passes(filter, Direction::kForward) * (1 / static_cast<double>(padded));

  Array signal = zeros_in_rows(rows, padded);
  multiply.apply({rows, weights}, {narrow(signal, -1, 0, length)});
  signal = transform_in_passes(signal, Direction::kForward) * response;
  signal = transform_in_passes(signal, Direction::kInverse);
  return narrow(signal, -1, 0, length) * weights;
}

}  // namespace

Array roots_of_unity(int64_t count, int64_t period, Direction direction, Dtype dtype, int device) {
  return roots(false, count, period, direction, dtype, device);
}

Array chirp(int64_t count, int64_t period, Direction direction, Dtype dtype, int device) {
  return roots(true, count, period, direction, dtype, device);
}

Array transform_in_passes(const Array& rows, Direction direction) {
  const int64_t length = rows.shape().back();
  const std::vector<int64_t> radices = radices_of(length);
  if (radices.empty()) return transform_by_convolution(rows, direction);
  const Array table = roots_of_unity(length, length, direction, rows.dtype(), rows.device());
  Array result = engine::contiguous(rows);
  int64_t span = 1;
  for (const int64_t radix : radices) {
    result = run_pass(result, table, span, radix);
    span *= radix;
  }
  return result;
}

}  // namespace clarray::fft
