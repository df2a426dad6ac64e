// Fourier transforms.
#include "clarray/fft.h"

#include <fmt/core.h>

#include "clarray/error.h"
#include "convert.h"
#include "ops/casting.h"

namespace clarray::python {
namespace {

using py::literals::operator""_a;
using Axes = std::optional<Dims>;

fft::Norm to_norm(py::handle norm) {
  const std::string name = norm.is_none() ? "backward" : py::str(norm);
  if (name == "backward") return fft::Norm::kBackward;
  if (name == "ortho") return fft::Norm::kOrtho;
  if (name == "forward") return fft::Norm::kForward;
  throw ValueError(fmt::format("norm must be 'backward', 'ortho' or 'forward', not {}",
                               std::string(py::repr(norm))));
}

Axes to_lengths(py::handle lengths) {
  if (lengths.is_none()) return std::nullopt;
  if (!has_length(lengths)) return to_dims(lengths);
  py::list numbers;
  for (const py::handle length : lengths) {
    numbers.append(length.is_none() ? fft::kUsualLength : to_one_integer(length).value);
  }
  return to_dims(numbers);
}

void def_line(py::module_& module, const char* name,
              Array (*transform)(const Array&, const fft::LineOptions&), const char* what) {
  module.def(
      name,
      [=](const Array& a, std::optional<Integer> n, Integer axis, py::handle norm, const Out& out) {
        return out.result(ops::deliver(name, transform(a, {n, axis, to_norm(norm)}), out.array()));
      },
      "a"_a, "n"_a = py::none(), "axis"_a = -1, "norm"_a = py::none(), "out"_a = py::none(),
      fmt::format("{}, along one axis. `n` is the length of the signal.", what).c_str());
}

void def_axes(py::module_& module, const char* name,
              Array (*transform)(const Array&, const fft::Options&), const char* what,
              const py::object& usual_axes) {
  module.def(
      name,
      [=](Held a, py::handle s, const Axes& axes, py::handle norm, const Out& out) {
        const Array result =
            ops::deliver(name, transform(*a, {to_lengths(s), axes, to_norm(norm)}), out.array());
        const bool has_no_axes = !out.array() && result.shares_allocation(*a);
        return has_no_axes ? a.object() : out.result(result);
      },
      "a"_a, "s"_a = py::none(), "axes"_a = usual_axes, "norm"_a = py::none(), "out"_a = py::none(),
      fmt::format("{}, along several axes. `s` is the shape of the signal.", what).c_str());
}

// As `fft`, `fft2` and `fftn`.
void def_family(py::module_& module, const std::array<const char*, 3>& names,
                Array (*along_line)(const Array&, const fft::LineOptions&),
                Array (*along_axes)(const Array&, const fft::Options&), const char* what) {
  def_line(module, names[0], along_line, what);
  def_axes(module, names[1], along_axes, what, py::make_tuple(-2, -1));
  def_axes(module, names[2], along_axes, what, py::none());
}

}  // namespace

void bind_fft(py::module_& module) {
  def_family(module, {"fft", "fft2", "fftn"}, fft::fft, fft::fftn,
             "The discrete Fourier transform");
  def_family(module, {"ifft", "ifft2", "ifftn"}, fft::ifft, fft::ifftn,
             "The inverse discrete Fourier transform");
  def_family(module, {"rfft", "rfft2", "rfftn"}, fft::rfft, fft::rfftn,
             "The half of a real signal's spectrum that fixes the rest");
  def_family(module, {"irfft", "irfft2", "irfftn"}, fft::irfft, fft::irfftn,
             "A real signal from half of its spectrum");
  def_line(module, "hfft", fft::hfft, "The real spectrum of a Hermitian signal, from half of it");
  def_line(module, "ihfft", fft::ihfft, "Half of a Hermitian signal, from its real spectrum");
  module.def("fftshift", fft::fftshift, "x"_a, "axes"_a = py::none(),
             "Moves the term of frequency zero to the middle of each axis.");
  module.def("ifftshift", fft::ifftshift, "x"_a, "axes"_a = py::none(),
             "Moves the term of frequency zero from the middle of each axis to its start.");
  module.def("frequencies", [](bool is_real, Integer n, double d, Dtype dtype) {
    return (is_real ? fft::rfftfreq : fft::fftfreq)(n, d, dtype);
  });
}

}  // namespace clarray::python
