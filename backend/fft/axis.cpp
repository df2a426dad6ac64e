// VkFFT's real transforms have had most of its faults, and its inverse ones overwrite their input.
// So it is given only the plainest, and the rest are made from complex transforms.
#include "fft/axis.h"

#include "clarray/ufunc.h"
#include "clarray/views.h"
#include "fft/plans.h"
#include "ops/builtin.h"
#include "runtime/kernel_files.h"

namespace clarray::fft {
namespace {

using ops::Passing;

// Up to these, one of our own passes is as fast as a plan, and needs no compile for each shape.
constexpr int64_t kShortLength = 16, kSmallSize = 4096;

// A real signal up to this long is one kernel of VkFFT's, given 32 KB of local memory.
constexpr int64_t kLongestReal = 2048;

// As in kernels/fft/real.cl.
enum class Step : uint8_t { kSeparate, kMix, kMirror };

// Gives rows of `count` elements, for real signals of that length.
Array run_step(Step step, const Array& rows, int64_t count, int64_t length, double scale) {
  const Dtype dtype = rows.dtype();
  const std::string number = std::to_string(static_cast<int>(step));
  const engine::BodyPtr& body = ops::builtin_body(ops::typed_name("real_fft" + number, dtype), [&] {
    dialect::Body map;
    map.source = runtime::kernel_file("fft/real.cl");
    map.parameters = {{dtype, Passing::kRawInput},
                      {dtype, Passing::kInput},
                      {real_dtype(dtype), Passing::kInput},
                      {dtype, Passing::kOutput}};
    map.uses_index = map.takes_complex = true;
    return ops::Recipe{dtype, map, {{"STEP", number}}};
  });
  const Direction direction = step == Step::kSeparate ? Direction::kForward : Direction::kInverse;
  const Operand roots = step == Step::kMirror
                            ? Operand(0)
                            : roots_of_unity(count, length, direction, dtype, rows.device());
  Dims shape = rows.shape();
  shape.back() = count;
  Array result(shape, dtype, rows.device());
  engine::KernelCommand command{
      body, shape, {reduced_view(engine::contiguous(rows)), roots, scale, result}};
  command.geometry.add_divisor(count);
  command.geometry.add(rows.shape().back());
  engine::submit("fft", std::move(command));
  return result;
}

Array scaled(const Array& result, double scale) {
  if (scale != 1) {
    // Each part by itself, since an infinity times a complex number's zero would be NaN.
    const Array parts = reinterpret(result, real_dtype(result.dtype()));
    parts *= scale;
  }
  return result;
}

bool suits_real_plan(int64_t length) {
  if (length <= 2 * kShortLength || length > kLongestReal) return false;
  for (const int64_t factor : {2, 3, 5, 7}) {
    while (length % factor == 0) length /= factor;
  }
  return length == 1;
}

Array transform_rows(const Array& rows, Direction direction, double scale = 1) {
  return transform(rows, rows.ndim() - 1, direction, scale);
}

}  // namespace

Array transform(const Array& array, int axis, Direction direction, double scale) {
  const Dims& shape = array.shape();
  const int64_t length = shape[axis], after = shape.slice(axis + 1, shape.size()).product();
  if (length == 1) return scaled(engine::copy_as(array, array.dtype()), scale);
  if (length > kShortLength || array.size() > kSmallSize) {
    const bool divides =
        direction == Direction::kInverse && scale == 1 / static_cast<double>(length);
    const Problem problem{
        array.size() / length / after, length, after, array.dtype(), direction, divides};
    if (const std::optional<Array> result = transform_on_vkfft(problem, array)) {
      return divides ? *result : scaled(*result, scale);
    }
  }
  if (axis == array.ndim() - 1) return scaled(transform_in_passes(array, direction), scale);
  return swapaxes(transform_rows(swapaxes(array, axis, -1), direction, scale), axis, -1);
}

Array real_to_spectrum(const Array& array, int axis, Dtype dtype, double scale) {
  Array rows = swapaxes(array, axis, -1);
  const int64_t length = rows.shape().back(), count = length / 2 + 1;
  if (length % 2 != 0) {
    rows = transform_rows(engine::copy_as(rows, dtype), Direction::kForward);
    return swapaxes(scaled(engine::copy_as(narrow(rows, -1, 0, count), dtype), scale), axis, -1);
  }
  if (rows.dtype() != real_dtype(dtype) || !rows.is_c_contiguous() || rows.offset() != 0) {
    rows = engine::copy_as(rows, real_dtype(dtype));
  }
  if (suits_real_plan(length)) {
    const Problem problem{rows.size() / length, length, 1, dtype, Direction::kForward, false, true};
    if (const std::optional<Array> spectra = transform_on_vkfft(problem, rows)) {
      return swapaxes(scaled(*spectra, scale), axis, -1);
    }
  }
  rows = transform_rows(reinterpret(rows, dtype), Direction::kForward);
  return swapaxes(run_step(Step::kSeparate, rows, count, length, scale / 2), axis, -1);
}

Array spectrum_to_real(const Array& array, int axis, int64_t length, double scale) {
  const bool is_even = length % 2 == 0;
  Array rows = run_step(is_even ? Step::kMix : Step::kMirror, swapaxes(array, axis, -1),
                        is_even ? length / 2 : length, length, scale);
  rows = transform_rows(rows, Direction::kInverse);
  const Dtype part = real_dtype(rows.dtype());
  return swapaxes(is_even ? reinterpret(rows, part) : engine::copy_as(rows, part), axis, -1);
}

}  // namespace clarray::fft
