#include "clarray/fft.h"

#include <cmath>

#include "clarray/creation.h"
#include "clarray/manipulation.h"
#include "clarray/promotion.h"
#include "clarray/ufunc.h"
#include "clarray/views.h"
#include "engine/command.h"
#include "fft/axis.h"
#include "ops/reduction.h"
#include "runtime/fail.h"

namespace clarray::fft {
namespace {

// `array` in `dtype`, with one axis cut or padded with zeros.
Array fitted(const Array& array, int axis, int64_t length, Dtype dtype) {
  const int64_t kept = std::min(length, array.shape()[axis]);
  Array start = narrow(array, axis, 0, kept);
  if (kept == length && array.dtype() == dtype) return start;
  Dims shape = array.shape();
  shape[axis] = length;
  Array result(shape, dtype, array.device());
  engine::copy("fft", narrow(result, axis, 0, kept), start);
  engine::copy("fft", narrow(result, axis, kept, length - kept), 0);
  return result;
}

// One call: checks its arguments on construction. Step n is along the n-th of its axes.
class Call {
 public:
  Call(std::string_view op, const Array& array, const Options& options, Direction direction,
       bool is_real)
      : direction_(direction),
        norm_(options.norm),
        is_real_(is_real),
        dtype_(result_type({array, Scalar::complex(0, 1)})) {
    const int count = options.lengths ? options.lengths->size() : array.ndim();
    axes_ = options.axes.value_or(Dims::range(-count, 0));
    if (options.lengths && count != axes_.size()) {
      fail<ValueError>("{}: lengths {} and axes {} differ in number", op,
                       to_string(*options.lengths), to_string(axes_));
    }
    if (is_real && axes_.empty()) fail<IndexError>("{}: needs at least one axis", op);
    if (is_real && direction == Direction::kForward && is_complex(array.dtype())) {
      fail<TypeError>("{}: the input must be real, not {}", op, name_of(array.dtype()));
    }
    engine::check_precision(op, dtype_, array.device());
    for (int n = 0; n < axes_.size(); ++n) {
      axes_[n] = normalize_axis(axes_[n], array.ndim());
      const int64_t own = array.shape()[axes_[n]];
      const int64_t usual = is_halved(n) && direction == Direction::kInverse ? 2 * (own - 1) : own;
      const int64_t length = options.lengths ? (*options.lengths)[n] : kUsualLength;
      lengths_.push_back(length == kUsualLength ? usual : length == -1 ? own : length);
      if (lengths_.back() < 1) refuse_length(op, lengths_.back(), array);
    }
  }

  [[noreturn]] static void refuse_length(std::string_view op, int64_t length, const Array& array) {
    fail<ValueError>("{}: a signal cannot have length {}; the input has shape {}", op, length,
                     to_string(array.shape()));
  }

  // The spectrum of a real signal is halved first, and made whole last.
  Array run(Array array) const {
    const bool ascends = is_real_ && direction_ == Direction::kInverse;
    for (int n = 0; n < axes_.size(); ++n) array = step(array, ascends ? n : axes_.size() - 1 - n);
    return array;
  }

 private:
  bool is_halved(int n) const { return is_real_ && n == axes_.size() - 1; }

  double scale(int64_t length) const {
    if (norm_ == Norm::kOrtho) return 1 / std::sqrt(length);
    const bool divides = (norm_ == Norm::kForward) == (direction_ == Direction::kForward);
    return divides ? 1 / static_cast<double>(length) : 1;
  }

  Array step(const Array& array, int n) const {
    const int axis = static_cast<int>(axes_[n]);
    const int64_t length = lengths_[n], terms = is_halved(n) ? length / 2 + 1 : length;
    const bool is_forward = direction_ == Direction::kForward;
    const Dtype signal = is_halved(n) ? real_dtype(dtype_) : dtype_;
    // NumPy gives float16 for a spectrum of float16.
    const bool is_half = is_halved(n) && array.dtype() == Dtype::kFloat16;
    const Dtype result = is_forward ? dtype_ : is_half ? Dtype::kFloat16 : signal;
    Dims shape = array.shape();
    shape[axis] = is_forward ? terms : length;
    if (checked_size(shape, result) == 0) return {shape, result, array.device()};

    const Array input =
        is_forward ? fitted(array, axis, length, signal) : fitted(array, axis, terms, dtype_);
    if (!is_halved(n)) return transform(input, axis, direction_, scale(length));
    if (is_forward) return real_to_spectrum(input, axis, dtype_, scale(length));
    const Array signals = spectrum_to_real(input, axis, length, scale(length));
    return is_half ? astype(signals, result) : signals;
  }

  Direction direction_;
  Norm norm_;
  bool is_real_;
  Dtype dtype_;
  Dims axes_, lengths_;
};

Array along_axes(std::string_view op, const Array& array, const Options& options,
                 Direction direction, bool is_real) {
  return Call(op, array, options, direction, is_real).run(array);
}

Array along_line(std::string_view op, const Array& array, const LineOptions& line,
                 Direction direction, bool is_real) {
  if (line.length && *line.length < 1) Call::refuse_length(op, *line.length, array);
  const auto lengths = line.length ? std::optional(Dims{*line.length}) : std::nullopt;
  return along_axes(op, array, {lengths, Dims{line.axis}, line.norm}, direction, is_real);
}

LineOptions with_opposite_norm(LineOptions line) {
  if (line.norm != Norm::kOrtho) {
    line.norm = line.norm == Norm::kForward ? Norm::kBackward : Norm::kForward;
  }
  return line;
}

Array roll_by_halves(const Array& array, const std::optional<Dims>& axes, int sign) {
  const Dims chosen = axes.value_or(Dims::range(0, array.ndim()));
  Dims shifts;
  for (const int64_t axis : chosen) {
    shifts.push_back(sign * (array.shape()[normalize_axis(axis, array.ndim())] / 2));
  }
  return roll(array, shifts, chosen);
}

// Of the first `count` terms of a transform. Those past `last_positive` are negative.
Array frequencies(std::string_view op, int64_t length, double spacing, std::optional<Dtype> given,
                  int64_t count, int64_t last_positive) {
  if (length < 1 || spacing == 0) {
    fail<ValueError>("{}: needs a positive length and a spacing, not {} and {}", op, length,
                     spacing);
  }
  const Dtype dtype = given.value_or(default_float());
  if (!is_float(dtype)) fail<TypeError>("{}: needs a real float dtype, not {}", op, name_of(dtype));
  const Array terms = arange(0, count);
  const Array result({count}, dtype);
  return multiply.apply({where(terms <= last_positive, terms, terms - length),
                         1 / (static_cast<double>(length) * spacing)},
                        {result, ops::widened(dtype)});
}

}  // namespace

Array fftn(const Array& array, const Options& options) {
  return along_axes("fftn", array, options, Direction::kForward, false);
}
Array ifftn(const Array& array, const Options& options) {
  return along_axes("ifftn", array, options, Direction::kInverse, false);
}
Array rfftn(const Array& array, const Options& options) {
  return along_axes("rfftn", array, options, Direction::kForward, true);
}
Array irfftn(const Array& array, const Options& options) {
  return along_axes("irfftn", array, options, Direction::kInverse, true);
}

Array fft(const Array& array, const LineOptions& options) {
  return along_line("fft", array, options, Direction::kForward, false);
}
Array ifft(const Array& array, const LineOptions& options) {
  return along_line("ifft", array, options, Direction::kInverse, false);
}
Array rfft(const Array& array, const LineOptions& options) {
  return along_line("rfft", array, options, Direction::kForward, true);
}
Array irfft(const Array& array, const LineOptions& options) {
  return along_line("irfft", array, options, Direction::kInverse, true);
}

Array hfft(const Array& array, const LineOptions& options) {
  return along_line("hfft", is_complex(array.dtype()) ? conjugate(array) : array,
                    with_opposite_norm(options), Direction::kInverse, true);
}
Array ihfft(const Array& array, const LineOptions& options) {
  return conjugate(
      along_line("ihfft", array, with_opposite_norm(options), Direction::kForward, true));
}

Array fftshift(const Array& array, const std::optional<Dims>& axes) {
  return roll_by_halves(array, axes, 1);
}
Array ifftshift(const Array& array, const std::optional<Dims>& axes) {
  return roll_by_halves(array, axes, -1);
}

Array fftfreq(int64_t length, double spacing, std::optional<Dtype> dtype) {
  return frequencies("fftfreq", length, spacing, dtype, length, length / 2 + length % 2 - 1);
}
Array rfftfreq(int64_t length, double spacing, std::optional<Dtype> dtype) {
  return frequencies("rfftfreq", length, spacing, dtype, length / 2 + 1, length / 2);
}

}  // namespace clarray::fft
