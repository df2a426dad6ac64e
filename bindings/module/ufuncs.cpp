// Calls of ufuncs.
#include "ufuncs.h"

#include <pybind11/numpy.h>

#include "array/shape.h"
#include "clarray/promotion.h"
#include "complex_parts.h"
#include "runtime/fail.h"
#include "slots.h"

namespace clarray::python {
namespace {

using py::literals::operator""_a;

// A call's arguments other than its operands.
struct Keywords {
  std::array<py::handle, 2> outs;  // null, None or arrays
  py::handle where;
  std::optional<Dtype> dtype;
  Casting casting = Casting::kSameKind;
};

void set_outs(const Ufunc& ufunc, py::handle out, Keywords& keywords) {
  if (out.is_none() || out.ptr() == Py_Ellipsis) return;
  if (keywords.outs[0]) fail<TypeError>("{}: `out` is also given by position", ufunc.name);
  const bool is_tuple = PyTuple_Check(out.ptr());
  const Py_ssize_t count = is_tuple ? PyTuple_GET_SIZE(out.ptr()) : 1;
  if (count != ufunc.result_count()) {
    fail<ValueError>("{}: `out` must hold an array or None for each result: {}, not {}", ufunc.name,
                     ufunc.result_count(), count);
  }
  for (int n = 0; n < ufunc.result_count(); ++n) {
    keywords.outs[n] = is_tuple ? PyTuple_GET_ITEM(out.ptr(), n) : out.ptr();
  }
}

Keywords read_keywords(const Ufunc& ufunc, const py::tuple& args, PyObject* given) {
  const int count = static_cast<int>(args.size());
  if (count < ufunc.arity || count > ufunc.arity + ufunc.result_count()) {
    fail<TypeError>("{} takes {} operands, not {}", ufunc.name, ufunc.arity, count);
  }
  Keywords keywords;
  for (int n = ufunc.arity; n < count; ++n) {
    keywords.outs[n - ufunc.arity] = PyTuple_GET_ITEM(args.ptr(), n);
  }
  if (given == nullptr) return keywords;
  for (const auto& [key, value] : py::reinterpret_borrow<py::dict>(given)) {
    const auto name = key.cast<std::string_view>();
    if (name == "out") {
      set_outs(ufunc, value, keywords);
    } else if (name == "where" || name == "_where") {  // the second is CuPy's spelling
      keywords.where = value;
    } else if (name == "dtype") {
      if (!value.is_none()) keywords.dtype = to_dtype(value);
    } else if (name == "casting") {
      if (!value.is_none()) keywords.casting = to_casting(value);
    } else {
      fail<TypeError>("{} takes the keywords out, where, dtype and casting, not '{}'", ufunc.name,
                      name);
    }
  }
  return keywords;
}

void warn_of_casts(const Ufunc& ufunc, const std::vector<Operand>& operands,
                   const UfuncOptions& options) {
  const UfuncLoop loop = ufunc.loop_for(operands, options);
  for (int n = 0; n < ufunc.arity; ++n) warn_if_discarding(operands[n].dtype(), loop.inputs[n]);
  if (options.out) warn_if_discarding(loop.outputs[0], options.out->dtype());
}

// An operand of another library may take the call, as it would one of NumPy's.
py::object defer(py::handle self, py::handle operand, const py::tuple& args, PyObject* given) {
  const py::dict keywords = given != nullptr ? py::reinterpret_borrow<py::dict>(given) : py::dict();
  py::object result = operand.attr("__array_ufunc__")(self, "__call__", *args, **keywords);
  if (!result.is(py::handle(Py_NotImplemented))) return result;
  fail<TypeError>("{}: expected an array or a number, not {}", self.cast<const Ufunc&>().name,
                  Py_TYPE(operand.ptr())->tp_name);
}

py::object call_ufunc(py::handle self, const py::tuple& args, PyObject* given) {
  const auto& ufunc = self.cast<const Ufunc&>();
  const Keywords keywords = read_keywords(ufunc, args, given);
  std::vector<Operand> operands;
  operands.reserve(ufunc.arity + ufunc.result_count());
  py::handle model = Py_None;  // the first operand of a subclass, which new results then have
  for (int n = 0; n < ufunc.arity; ++n) {
    const py::handle operand = PyTuple_GET_ITEM(args.ptr(), n);
    if (overrides_ufuncs(operand)) return defer(self, operand, args, given);
    if (model.is_none() && is_of_subclass(operand)) model = operand;
    operands.push_back(to_operand(operand));
  }
  std::array<Out, 2> outs;
  for (const int n : {0, 1}) {
    if (keywords.outs[n]) outs[n] = Out(keywords.outs[n]);
  }
  UfuncOptions options{outs[0].array(), keywords.dtype, keywords.casting, {}, outs[1].array()};
  if (keywords.where) options.where = to_mask(keywords.where, device_of(operands));
  if (options.casting == Casting::kUnsafe) warn_of_casts(ufunc, operands, options);
  const auto result = [&](const Out& out, Array array) {
    return out.array() ? out.result(std::move(array)) : wrap_like(model, std::move(array));
  };
  if (ufunc.result_count() == 1) return result(outs[0], ufunc.apply(std::move(operands), options));
  const auto [first, second] = ufunc.apply_pair(std::move(operands), options);
  return py::make_tuple(result(outs[0], first), result(outs[1], second));
}

PyObject* call_slot(PyObject* self, PyObject* args, PyObject* keywords) {
  return guarded(
      [&] { return call_ufunc(self, py::reinterpret_borrow<py::tuple>(args), keywords); });
}

using Bound = std::optional<Operand>;

ArrayObject clip_array(py::handle a, const Bound& low, const Bound& high, const Out& out,
                       py::handle where, std::optional<Dtype> dtype, Casting casting) {
  const bool is_number = as_ndarray(a) == nullptr && to_operand(a).scalar() != nullptr;
  const int device = is_number ? device_of({low.value_or(0), high.value_or(0)}) : 0;
  const Array array = is_number ? from_data(a, std::nullopt, device) : to_array(a);
  Array result =
      clip(array, low, high, {out.array(), dtype, casting, to_mask(where, array.device())});
  return out.array() ? out.result(std::move(result)) : wrap_like(a, std::move(result));
}

void bind_clip(py::module_& module) {
  const py::arg_v low = "min"_a = py::none();
  const py::arg_v high = "max"_a = py::none();
  const py::arg_v out = "out"_a = py::none();
  const py::arg_v where = "where"_a = true;
  const py::arg_v dtype = "dtype"_a = py::none();
  const py::arg_v casting = "casting"_a = "same_kind";
  def_method("clip", clip_array, low, high, out, py::kw_only(), where, dtype, casting,
             "The elements, raised to `min` and then lowered to `max`. Either may be None.");
  module.def(
      "clip",
      [](py::handle a, const Bound& min, const Bound& max, const Out& to, const Bound& a_min,
         const Bound& a_max, py::handle mask, std::optional<Dtype> in, Casting rule) {
        if ((min && a_min) || (max && a_max)) {
          throw ValueError("clip: a bound is given twice; `a_min` is `min`, and `a_max` is `max`");
        }
        return clip_array(a, min ? min : a_min, max ? max : a_max, to, mask, in, rule);
      },
      "a"_a, low, high, out, py::kw_only(), "a_min"_a = py::none(), "a_max"_a = py::none(), where,
      dtype, casting,
      "The elements, raised to `min` (or `a_min`) and then lowered to `max` (or `a_max`).");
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

}  // namespace

std::optional<Array> to_mask(py::handle object, int device) {
  if (object.ptr() == Py_True || object.is_none()) return std::nullopt;
  const Operand mask = to_operand(object);
  if (mask.array() != nullptr) return *mask.array();
  if (mask.scalar()->to_double() != 0) return std::nullopt;
  return from_data(py::bool_(false), Dtype::kBool, device);
}

void bind_ufuncs(py::module_& module) {
  py::class_<Ufunc> type(
      module, "ufunc", "An elementwise function, with NumPy's promotion.", py::dynamic_attr(),
      py::custom_type_setup([](PyHeapTypeObject* heap) { heap->ht_type.tp_call = call_slot; }));
  bind_ufunc_methods(type);
  bind_array_ufunc(module);
  bind_clip(module);
  py::dict ufuncs;
  for (const Ufunc* ufunc : all_ufuncs()) {
    const py::object object = py::cast(ufunc, py::return_value_policy::reference);
    object.attr("__name__") = ufunc->name;
    object.attr("__doc__") = ufunc->doc;
    ufuncs[py::cast(ufunc->name)] = object;
  }
  module.attr("ufuncs") = ufuncs;

  module.def("result_type", common_dtype,
             "The dtype in which arrays, dtypes and numbers meet, by NumPy's promotion.");
}

}  // namespace clarray::python
