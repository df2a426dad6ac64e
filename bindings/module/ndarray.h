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
  return PyObject_TypeCheck(object.ptr(), ndarray_type) != 0
             ? reinterpret_cast<NdarrayObject*>(object.ptr())
             : nullptr;
}

inline bool is_of_subclass(py::handle object) {
  return Py_TYPE(object.ptr()) != ndarray_type && as_ndarray(object) != nullptr;
}

// An object that signatures describe as an ndarray.
struct ArrayObject : py::object {
  using py::object::object;
};

ArrayObject wrap(Array array);

// An instance of `type`, which is ndarray or a subclass. A subclass's `__array_finalize__` gets
// `model`, which may be None. If `array` is a view of `model`, it has a base.
ArrayObject wrap_as(PyTypeObject* type, Array array, py::handle model);

// A new result, of the same class as `model` if that is an array.
inline ArrayObject wrap_like(py::handle model, Array array) {
  return is_of_subclass(model) ? wrap_as(Py_TYPE(model.ptr()), std::move(array), model)
                               : wrap(std::move(array));
}

// An array argument together with its Python object, for functions that may return a view of it.
class Held {
 public:
  Held() = default;
  explicit Held(NdarrayObject* object) : object_(object) {}

  const Array& operator*() const { return object_->array; }
  const Array* operator->() const { return &object_->array; }
  ArrayObject object() const { return py::reinterpret_borrow<ArrayObject>(&object_->ob_base); }

  // Wraps `result` in this array's class, and sets its base if it is a view of this array.
  ArrayObject derive(Array result) const {
    return wrap_as(Py_TYPE(&object_->ob_base), std::move(result), &object_->ob_base);
  }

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
