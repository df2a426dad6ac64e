// Ufuncs, reductions and matrix products.
#include <fmt/core.h>
#include <pybind11/numpy.h>

#include "clarray/clarray.h"
#include "convert.h"

namespace clarray::python {
namespace {

using py::literals::operator""_a;
using Axes = std::optional<Dims>;
using Reduce = Array (*)(const Array&, const ReduceOptions&);

py::object call_ufunc(const Ufunc& ufunc, const py::args& args, const py::object& out_keyword,
                      std::optional<Dtype> dtype, std::optional<Casting> casting) {
  const bool has_positional_out = args.size() == ufunc.arity + size_t{1} && out_keyword.is_none();
  const Out out(has_positional_out ? py::object(args[ufunc.arity]) : out_keyword);
  std::vector<Operand> operands;
  operands.reserve(args.size() + 1);
  for (size_t n = 0; n < args.size() - (has_positional_out ? 1 : 0); ++n) {
    operands.push_back(to_operand(args[n]));
  }
  return out.result(
      ufunc.apply(std::move(operands), {out.array(), dtype, casting.value_or(Casting::kSameKind)}));
}

Dtype common_dtype(const py::args& args) {
  if (args.empty()) throw ValueError("result_type: needs at least one array or dtype");
  std::vector<Operand> operands;
  const auto of_dtype = [](py::handle dtype) { return Scalar(0).to(to_dtype(dtype)); };
  for (const py::handle arg : args) {
    if (py::isinstance<py::array>(arg)) {
      operands.emplace_back(of_dtype(arg.attr("dtype")));
    } else {
      const std::optional<Operand> operand = try_operand(arg);
      operands.push_back(operand ? *operand : of_dtype(arg));
    }
  }
  return result_type(operands);
}

void bind_elementwise(py::module_& module) {
  py::class_<Ufunc>(module, "ufunc", "An elementwise function, with NumPy's promotion.",
                    py::dynamic_attr())
      .def("__call__", call_ufunc, "out"_a = py::none(), "dtype"_a = py::none(),
           "casting"_a = py::none())
      .def_readonly("name", &Ufunc::name)
      .def_readonly("nin", &Ufunc::arity)
      .def_property_readonly("nout", [](const Ufunc&) { return 1; })
      .def("__repr__", [](const Ufunc& ufunc) { return fmt::format("<ufunc '{}'>", ufunc.name); });
  py::dict ufuncs;
  for (const Ufunc* ufunc : all_ufuncs()) {
    const py::object object = py::cast(ufunc, py::return_value_policy::reference);
    object.attr("__name__") = ufunc->name;
    ufuncs[py::cast(ufunc->name)] = object;
  }
  module.attr("ufuncs") = ufuncs;

  module.def("result_type", common_dtype);
  module.def("where", where, "condition"_a, "x"_a, "y"_a);
  const auto clip_into = [](const Array& a, const std::optional<Operand>& low,
                            const std::optional<Operand>& high, const Out& out) {
    return out.result(clip(a, low, high, {out.array()}));
  };
  def_method("clip", clip_into, "min"_a = py::none(), "max"_a = py::none(), "out"_a = py::none());
  module.def("clip", clip_into, "a"_a, "a_min"_a = py::none(), "a_max"_a = py::none(),
             "out"_a = py::none());
}

void bind_reductions(py::module_& module) {
  using Row = std::pair<const char*, Reduce>;
  const py::arg_v axis = "axis"_a = py::none();
  const py::arg_v dtype = "dtype"_a = py::none();
  const py::arg_v out = "out"_a = py::none();
  const py::arg_v keepdims = "keepdims"_a = false;

  for (const Row& row : {Row{"sum", sum}, Row{"prod", prod}, Row{"mean", mean}}) {
    def_both(
        module, row.first,
        [reduce = row.second](const Array& a, const Axes& axes, std::optional<Dtype> in,
                              const Out& to, bool keep) {
          return to.result(reduce(a, {axes, keep, in, to.array()}));
        },
        axis, dtype, out, keepdims);
  }
  for (const Row& row : {Row{"min", min}, Row{"max", max}, Row{"any", any}, Row{"all", all},
                         Row{"argmin", argmin}, Row{"argmax", argmax}}) {
    def_both(
        module, row.first,
        [reduce = row.second](const Array& a, const Axes& axes, const Out& to, bool keep) {
          return to.result(reduce(a, {axes, keep, std::nullopt, to.array()}));
        },
        axis, out, keepdims);
  }
  for (const Row& row : {Row{"var", var}, Row{"std", stddev}}) {
    def_both(
        module, row.first,
        [reduce = row.second](const Array& a, const Axes& axes, std::optional<Dtype> in,
                              const Out& to, double ddof, bool keep) {
          return to.result(reduce(a, {axes, keep, in, to.array(), ddof}));
        },
        axis, dtype, out, "ddof"_a = 0, keepdims);
  }
}

void bind_products(py::module_& module) {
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
      "b"_a, "out"_a = py::none());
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
      "a"_a, "b"_a, "axes"_a = 2);
}

}  // namespace

void bind_math(py::module_& module) {
  bind_elementwise(module);
  bind_reductions(module);
  bind_products(module);
}

}  // namespace clarray::python
