// The methods and attributes of ufuncs. clarray/_ufuncs.py adds those that are about Python.
#include "clarray/ufunc_methods.h"

#include <fmt/core.h>
#include <pybind11/numpy.h>

#include <cmath>

#include "complex_parts.h"
#include "ufuncs.h"

namespace clarray::python {
namespace {

using py::literals::operator""_a;

py::object identity_of(const Ufunc& ufunc) {
  using Neutral = Ufunc::Neutral;
  if (!ufunc.has_identity()) return py::none();
  if (ufunc.neutral == Neutral::kMinusInfinity) return py::float_(-HUGE_VAL);
  if (ufunc.rule == Ufunc::kLogical) return py::bool_(ufunc.neutral == Neutral::kOne);
  return py::int_(ufunc.neutral == Neutral::kAllBits ? -1 : int{ufunc.neutral == Neutral::kOne});
}

// Such as "ff->f", in NumPy's order, which has two letters for some dtypes.
std::vector<std::string> types_of(const Ufunc& ufunc) {
  std::vector<std::string> types;
  for (const char letter : std::string_view("?bBhHiIlLqQefdFD")) {
    const Dtype dtype = to_dtype(py::str(&letter, 1));
    const std::optional<UfuncLoop> loop = ufunc.loop_in(dtype);
    const bool is_too_narrow = (ufunc.rule == Ufunc::kSpecial && dtype == Dtype::kFloat16) ||
                               (ufunc.rule == Ufunc::kWide && real_dtype(dtype) != Dtype::kFloat64);
    if (!loop || is_too_narrow) continue;
    const auto spell = [&](Dtype each) {
      return each == dtype ? letter : py::dtype(from_dtype(each)).char_();
    };
    std::string& text = types.emplace_back();
    for (int n = 0; n < ufunc.arity; ++n) text += spell(loop->inputs[n]);
    text += "->";
    for (int n = 0; n < ufunc.result_count(); ++n) text += spell(loop->outputs[n]);
  }
  return types;
}

void bind_attributes(py::class_<Ufunc>& type) {
  type.def_readonly("name", &Ufunc::name, "Its name.")
      .def_readonly("nin", &Ufunc::arity, "The number of operands.")
      .def_property_readonly("nout", &Ufunc::result_count, "The number of results.")
      .def_property_readonly(
          "nargs", [](const Ufunc& ufunc) { return ufunc.arity + ufunc.result_count(); },
          "The number of operands and results together.")
      .def_property_readonly("identity", identity_of, "The reduction of no terms, or None.")
      .def_property_readonly("types", types_of, "The dtypes that it computes in, as in 'ff->f'.")
      .def_property_readonly(
          "ntypes", [](const Ufunc& ufunc) { return types_of(ufunc).size(); },
          "The length of `types`.")
      .def_property_readonly(
          "signature", [](const Ufunc&) { return py::none(); }, "None, since it is elementwise.")
      .def("__repr__", [](const Ufunc& ufunc) { return fmt::format("<ufunc '{}'>", ufunc.name); });
}

}  // namespace

void bind_ufunc_methods(py::class_<Ufunc>& type) {
  bind_attributes(type);
  const py::arg_v axis = "axis"_a = 0;
  const py::arg_v dtype = "dtype"_a = py::none();
  const py::arg_v out = "out"_a = py::none();
  type.def(
      "reduce",
      [](const Ufunc& ufunc, const Array& array, const std::optional<Dims>& axes,
         std::optional<Dtype> in, const Out& to, bool keepdims,
         const std::optional<Operand>& initial, py::handle where) {
        return to.result(ufunc_reduce(
            ufunc, terms_for(array, in),
            {{in, to.array()}, axes, keepdims, initial, to_mask(where, array.device())}));
      },
      "array"_a, axis, dtype, out, "keepdims"_a = false, "initial"_a = py::none(), "where"_a = true,
      "Folds the ufunc over axes, from `initial`, taking the terms where `where` is true.");
  type.def(
      "accumulate",
      [](const Ufunc& ufunc, const Array& array, Integer along, std::optional<Dtype> in,
         const Out& to) {
        return to.result(ufunc_accumulate(ufunc, terms_for(array, in), along, {in, to.array()}));
      },
      "array"_a, axis, dtype, out, "The fold of the terms up to each one, along an axis.");
  type.def(
      "reduceat",
      [](const Ufunc& ufunc, const Array& array, py::handle indices, Integer along,
         std::optional<Dtype> in, const Out& to) {
        return to.result(ufunc_reduceat(ufunc, terms_for(array, in),
                                        to_index_array(indices, array.device()), along,
                                        {in, to.array()}));
      },
      "array"_a, "indices"_a, axis, dtype, out,
      "Folds the terms from each index up to the next, and from the last to the end of the axis.");
  type.def(
      "at",
      [](const Ufunc& ufunc, const Array& array, py::handle indices, py::handle b) {
        std::optional<Operand> values;
        if (has_length(b) || py::isinstance<py::array>(b)) {
          values = from_data(b, std::nullopt, array.device());
        } else if (!b.is_none()) {
          values = to_operand(b);
        }
        ufunc_at(ufunc, array, to_indices(indices, array.device()), values);
      },
      "a"_a, "indices"_a, "b"_a = py::none(),
      "`a[indices] = ufunc(a[indices], b)`, once for each time that an index occurs.");
}

}  // namespace clarray::python
