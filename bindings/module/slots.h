// For the types that are made through Python's C API, since a slot costs a tenth of a pybind11
// call.
#pragma once

#include "module.h"

namespace clarray::python {

inline py::object not_implemented() {
  return py::reinterpret_borrow<py::object>(Py_NotImplemented);
}

template <typename Function>
PyObject* guarded(Function function) noexcept {
  try {
    return py::object(function()).release().ptr();
  } catch (...) {
    raise_in_python();
    return nullptr;
  }
}

template <typename Function>
int guarded_status(Function function) noexcept {
  try {
    function();
    return 0;
  } catch (...) {
    raise_in_python();
    return -1;
  }
}

template <typename Pointer>
PyType_Slot slot(int id, Pointer* value) {
  return {id, reinterpret_cast<void*>(value)};
}

inline PyTypeObject* add_type(py::module_& module, const char* name, PyType_Spec& spec) {
  PyObject* type = PyType_FromSpec(&spec);
  if (type == nullptr) throw py::error_already_set();
  module.attr(name) = py::handle(type);
  return reinterpret_cast<PyTypeObject*>(type);
}

}  // namespace clarray::python
