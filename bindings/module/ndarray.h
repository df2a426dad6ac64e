// The Python type clarray.ndarray.
#pragma once

#include "clarray/array.h"
#include "module.h"

namespace clarray::python {

struct NdarrayObject {
  PyObject ob_base;
  Array array;
  PyObject* base;  // the array that this is a view of, or null
  PyObject* weak_references;
};

extern PyTypeObject* ndarray_type;

// Null if `object` is something else.
inline NdarrayObject* as_ndarray(py::handle object) {
  return Py_TYPE(object.ptr()) == ndarray_type ? reinterpret_cast<NdarrayObject*>(object.ptr())
                                               : nullptr;
}

py::object wrap(Array array);

// An array argument together with its Python object, for functions that may return a view of it.
class Held {
 public:
  Held() = default;
  explicit Held(NdarrayObject* object) : object_(object) {}

  const Array& operator*() const { return object_->array; }
  const Array* operator->() const { return &object_->array; }
  py::object object() const { return py::reinterpret_borrow<py::object>(&object_->ob_base); }

  // Wraps `result`, and sets its base if it is a view of this array.
  py::object derive(Array result) const;

 private:
  NdarrayObject* object_ = nullptr;
};

template <typename Function, typename... Extra>
void def_method(const char* name, const Function& function, const Extra&... extra) {
  const py::handle type(reinterpret_cast<PyObject*>(ndarray_type));
  py::setattr(type, name,
              py::cpp_function(function, py::name(name), py::is_method(type), extra...));
}

// Defines both `a.name(...)` and `name(a, ...)`.
template <typename Function, typename... Extra>
void def_both(py::module_& module, const char* name, const Function& function,
              const Extra&... extra) {
  def_method(name, function, extra...);
  module.def(name, function, py::arg("a"), extra...);
}

}  // namespace clarray::python
