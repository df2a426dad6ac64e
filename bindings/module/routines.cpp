// Masks, padding, diagonals and bits. Those with no docstring are wrapped in Python.
#include "clarray/clarray.h"
#include "convert.h"

namespace clarray::python {
namespace {

using py::literals::operator""_a;
using Axis = std::optional<Integer>;

py::tuple find_nonzero(const Array& array) { return py::cast(nonzero(array)); }

// The values are operands, since a Scalar argument cannot be complex.
Array pad_array(const Array& array, const Sides<int64_t>& widths, int mode,
                const Sides<Operand>& values, const Sides<int64_t>& lengths, bool is_odd) {
  PadOptions options{static_cast<PadMode>(mode), {}, lengths, is_odd};
  for (const auto& [before, after] : values) {
    if (before.scalar() == nullptr || after.scalar() == nullptr) {
      throw TypeError("pad: the values must be numbers");
    }
    options.values.emplace_back(*before.scalar(), *after.scalar());
  }
  return pad(array, widths, options);
}

void bind_masks(py::module_& module) {
  def_both(module, "nonzero", find_nonzero,
           "For each axis, the indices of the elements that are not zero. It takes a host read.");
  module.def("flatnonzero", flatnonzero, "a"_a,
             "The flat indices of the elements that are not zero. It takes a host read.");
  module.def("argwhere", argwhere, "a"_a,
             "A row of indices for each element that is not zero. It takes a host read.");
  module.def(
      "where",
      [](py::handle condition, const std::optional<Operand>& x,
         const std::optional<Operand>& y) -> py::object {
        if (x && y) return wrap(where(to_operand(condition), *x, *y));
        if (x || y) throw ValueError("where: give both x and y, or neither");
        return find_nonzero(to_array(condition));
      },
      "condition"_a, "x"_a = py::none(), "y"_a = py::none(),
      "`x` where the condition is true and `y` elsewhere. With neither, it is `nonzero`.");
  module.def(
      "take_along_axis",
      [](const Array& a, const Array& indices, Axis axis) {
        return take_along_axis(a, indices, axis);
      },
      "a"_a, "indices"_a, "axis"_a = -1,
      "For each line along `axis`, the elements at that line's own indices, as from argsort.");
}

void bind_diagonals(py::module_& module) {
  module.def(
      "tri",
      [](Integer rows, std::optional<Integer> columns, Integer k, Dtype dtype) {
        return tri(rows, columns.value_or(rows), k, dtype);
      },
      "N"_a, "M"_a = py::none(), "k"_a = 0, "dtype"_a = py::none(),
      "A matrix with ones on and below diagonal `k`, and zeros elsewhere.");
  for (const auto& [name, keep] : {std::pair("tril", &tril), std::pair("triu", &triu)}) {
    module.def(
        name, [keep = keep](const Array& a, Integer k) { return keep(a, k); }, "m"_a, "k"_a = 0);
  }
  for (const auto& [name, list] :
       {std::pair("tril_indices", &tril_indices), std::pair("triu_indices", &triu_indices)}) {
    module.def(name, [list = list](Integer rows, Integer columns, Integer k) {
      return list(rows, columns, k);
    });
  }
  module.def(
      "diag", [](Held a, Integer k) { return a.derive(diag(*a, k)); }, "v"_a, "k"_a = 0);
  module.def(
      "fill_diagonal",
      [](const Array& a, py::handle values, bool wraps) {
        fill_diagonal(a, to_assigned(values, a), wraps);
      },
      "a"_a, "val"_a, "wrap"_a = false,
      "Writes `val`, repeated as needed, where all indices are equal. With `wrap`, a tall matrix's "
      "diagonal starts again.");
}

void bind_bits(py::module_& module) {
  const auto order = [](bool is_big) { return is_big ? BitOrder::kBig : BitOrder::kLittle; };
  module.def("packbits", [order](const Array& a, Axis axis, bool is_big) {
    return packbits(a, axis, order(is_big));
  });
  module.def("unpackbits",
             [order](const Array& a, Axis axis, std::optional<Integer> count, bool is_big) {
               return unpackbits(a, axis, count, order(is_big));
             });
  module.def("byteswap", [](Held a, bool in_place) { return a.derive(byteswap(*a, in_place)); });
}

}  // namespace

void bind_routines(py::module_& module) {
  bind_masks(module);
  bind_diagonals(module);
  bind_bits(module);
  module.def("pad", pad_array);
}

}  // namespace clarray::python
