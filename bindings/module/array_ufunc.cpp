// ndarray.__array_ufunc__. NumPy's scalars reach it from their operators, as in `float32(2) * a`,
// so it is a plain C method.
#include <pybind11/numpy.h>

#include "clarray/error.h"
#include "slots.h"
#include "ufuncs.h"

namespace clarray::python {
namespace {

// Never released. `counterparts` maps another library's ufunc to clarray's function.
py::handle counterparts, numpy_scalar_type;

// NumPy makes a 0-d array of a scalar that it compares with something.
bool is_compared_scalar(py::handle function, py::handle first) {
  return py::isinstance<py::array>(first) && py::reinterpret_borrow<py::array>(first).ndim() == 0 &&
         py::isinstance<Ufunc>(function) &&
         function.cast<const Ufunc&>().rule == Ufunc::kComparison;
}

// The arguments are the ufunc, the name of its method, the inputs, and the values of `keywords`.
PyObject* array_ufunc(PyObject* /*self*/, PyObject* const* args, Py_ssize_t count,
                      PyObject* keywords) {
  return guarded([&]() -> py::object {
    if (count < 3 || !PyUnicode_Check(args[1])) {
      throw TypeError("__array_ufunc__: needs a ufunc, the name of a method, and inputs");
    }
    if (std::any_of(args + 2, args + count, overrides_ufuncs)) return not_implemented();
    py::object function = counterparts[py::handle(args[0])];
    if (PyUnicode_CompareWithASCIIString(args[1], "__call__") != 0) {
      function = py::getattr(function, args[1]);
    }
    PyObject* const* inputs = args + 2;
    py::object scalar;
    std::vector<PyObject*> changed;
    if (is_compared_scalar(function, inputs[0])) {
      scalar = py::handle(inputs[0])[py::tuple()];
      changed.assign(inputs, args + count + (keywords != nullptr ? PyTuple_GET_SIZE(keywords) : 0));
      changed[0] = scalar.ptr();
      inputs = changed.data();
    }
    PyObject* result = PyObject_Vectorcall(function.ptr(), inputs, count - 2, keywords);
    if (result == nullptr) throw py::error_already_set();
    return py::reinterpret_steal<py::object>(result);
  });
}

}  // namespace

bool overrides_ufuncs(py::handle object) {
  PyObject* const raw = object.ptr();
  if (as_ndarray(object) != nullptr || PyFloat_CheckExact(raw) || PyLong_Check(raw) ||
      PyObject_TypeCheck(raw, reinterpret_cast<PyTypeObject*>(numpy_scalar_type.ptr())) != 0 ||
      py::isinstance<py::array>(object)) {
    return false;
  }
  return !py::getattr(py::type::handle_of(object), "__array_ufunc__", py::none()).is_none();
}

void bind_array_ufunc(py::module_& module) {
  numpy_scalar_type = py::object(py::module_::import("numpy").attr("generic")).release();
  module.def("make_array_ufunc", [](py::object mapping) {
    static PyMethodDef method{
        "__array_ufunc__", reinterpret_cast<PyCFunction>(reinterpret_cast<void*>(&array_ufunc)),
        METH_FASTCALL | METH_KEYWORDS,
        "__array_ufunc__($self, ufunc, method, /, *inputs, **kwargs)\n--\n\n"
        "Runs a ufunc of NumPy or SciPy on the device, as clarray's of the same name."};
    counterparts = mapping.release();
    return py::reinterpret_steal<py::object>(PyDescr_NewMethod(ndarray_type, &method));
  });
}

}  // namespace clarray::python
