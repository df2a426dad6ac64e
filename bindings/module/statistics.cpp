// Counts, quantiles and signals. Those with no docstring are wrapped in Python.
#include "clarray/statistics.h"

#include "clarray/signals.h"
#include "convert.h"

namespace clarray::python {

void bind_statistics(py::module_& module) {
  using py::literals::operator""_a;
  using Axes = std::optional<Dims>;
  module.def(
      "bincount",
      [](const Array& a, const std::optional<Array>& weights, std::optional<Integer> length) {
        return bincount(a, weights, length.value_or(Integer{0}));
      },
      "x"_a, "weights"_a = py::none(), "minlength"_a = py::none(),
      "How often each number from zero occurs in a 1-d array, or the sum of its weights.");
  module.def("histogram", histogram);
  module.def("quantile", [](const Array& a, const std::vector<double>& fractions,
                            const Dims& leading, std::optional<Dtype> dtype, int method,
                            const Axes& axes, const Out& out, bool keepdims, bool skips_nan) {
    return out.result(quantile(a, fractions, leading, static_cast<Between>(method),
                               {axes, keepdims, dtype, out.array(), 0, skips_nan}));
  });
  for (const bool skips_nan : {false, true}) {
    module.def(
        skips_nan ? "nanmedian" : "median",
        [skips_nan](const Array& a, const Axes& axes, const Out& out, bool /*overwrite*/,
                    bool keepdims) {
          return out.result(median(a, {axes, keepdims, std::nullopt, out.array(), 0, skips_nan}));
        },
        "a"_a, "axis"_a = py::none(), "out"_a = py::none(), "overwrite_input"_a = false,
        "keepdims"_a = false,
        skips_nan ? "The median of the elements that are not NaN."
                  : "The middle element over the axes, or the mean of the middle two.");
  }
  module.def("convolve", convolve);
  module.def("interp", interp);
  module.def("bartlett", bartlett);
  module.def("blackman", blackman);
  module.def("hamming", hamming);
  module.def("hanning", hanning);
  module.def("kaiser", kaiser);
}

}  // namespace clarray::python
