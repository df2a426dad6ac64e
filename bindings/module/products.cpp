// Matrix products.
#include "clarray/products.h"

#include <fmt/core.h>

#include "clarray/error.h"
#include "convert.h"

namespace clarray::python {

void bind_products(py::module_& module) {
  using py::literals::operator""_a;
  module.def(
      "matmul",
      [](const Operand& a, const Operand& b, const Out& out) {
        return out.result(matmul(a, b, out.array()));
      },
      "x1"_a, "x2"_a, "out"_a = py::none());
  def_both(
      module, "dot",
      [](const Operand& a, const Operand& b, const Out& out) {
        return out.result(dot(a, b, out.array()));
      },
      "b"_a, "out"_a = py::none(),
      "Sums the products along the last axis of `a` and the last but one of `b`, or its only one.");
  module.def(
      "tensordot",
      [](const Array& a, const Array& b, const py::object& axes) {
        if (!has_length(axes)) return tensordot(a, b, to_one_integer(axes).value);
        if (py::len(axes) != 2) {
          throw ValueError(fmt::format("tensordot: axes must be a count or a pair, not {}",
                                       std::string(py::repr(axes))));
        }
        return tensordot(a, b, to_dims(axes[py::int_(0)]), to_dims(axes[py::int_(1)]));
      },
      "a"_a, "b"_a, "axes"_a = 2,
      "Sums the products over a pair of lists of axes, or over that many of the last axes of `a` "
      "and the first of `b`.");
}

}  // namespace clarray::python
