// Discrete Fourier transforms of any length, with NumPy's meanings. float16, float32 and complex64
// are transformed in single precision, and integers in the default float.
#pragma once

#include <optional>

#include "clarray/array.h"

namespace clarray::fft {

// Which direction divides by the length. With kOrtho, each divides by its square root.
enum class Norm : uint8_t { kBackward, kOrtho, kForward };

// As one of several lengths, what the transform would choose if it had none.
inline constexpr int64_t kUsualLength = INT64_MIN;

struct Options {
  // Of the signal along each axis, to which the input is cut, or padded with zeros. -1 keeps it.
  std::optional<Dims> lengths;
  std::optional<Dims> axes;  // if absent, the last one for each length, or else all
  Norm norm = Norm::kBackward;
};

Array fftn(const Array& array, const Options& options = {});
Array ifftn(const Array& array, const Options& options = {});

// Of real signals. Along the last of the axes, a spectrum has only the length / 2 + 1 terms that
// fix the rest.
Array rfftn(const Array& array, const Options& options = {});
Array irfftn(const Array& array, const Options& options = {});

// The same along one axis.
struct LineOptions {
  std::optional<int64_t> length;
  int64_t axis = -1;
  Norm norm = Norm::kBackward;
};

Array fft(const Array& array, const LineOptions& options = {});
Array ifft(const Array& array, const LineOptions& options = {});
Array rfft(const Array& array, const LineOptions& options = {});
Array irfft(const Array& array, const LineOptions& options = {});

// Of signals whose spectrum is real.
Array hfft(const Array& array, const LineOptions& options = {});
Array ihfft(const Array& array, const LineOptions& options = {});

// Moves the term of frequency zero to the middle of each axis, and back.
Array fftshift(const Array& array, const std::optional<Dims>& axes = std::nullopt);
Array ifftshift(const Array& array, const std::optional<Dims>& axes = std::nullopt);

// The frequency of each term of `fft` or `rfft`, for samples that are `spacing` apart. The
// dtype is a real float, or else the default one.
Array fftfreq(int64_t length, double spacing = 1, std::optional<Dtype> dtype = std::nullopt);
Array rfftfreq(int64_t length, double spacing = 1, std::optional<Dtype> dtype = std::nullopt);

}  // namespace clarray::fft
