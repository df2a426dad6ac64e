#include <cstring>

#include "clarray/error.h"
#include "module.h"

namespace clarray::python {
namespace {

// Owned by the module.
py::handle device_error, compile_error, out_of_memory_error;

py::handle add_exception(py::module_& module, const char* name, py::handle base, const char* doc) {
  const std::string qualified = std::string("clarray.") + name;
  const auto type = py::reinterpret_steal<py::object>(
      PyErr_NewExceptionWithDoc(qualified.c_str(), doc, base.ptr(), nullptr));
  module.attr(name) = type;
  return type;
}

// A driver's log need not be UTF-8.
py::object message_of(const std::exception& error) {
  const auto length = static_cast<Py_ssize_t>(std::strlen(error.what()));
  return py::reinterpret_steal<py::object>(PyUnicode_DecodeUTF8(error.what(), length, "replace"));
}

template <typename Exception>
bool is_a(const Error& error) {
  return dynamic_cast<const Exception*>(&error) != nullptr;
}

py::object to_python(const Error& error) {
  if (const auto* axis = dynamic_cast<const AxisError*>(&error)) {
    return py::module_::import("numpy.exceptions").attr("AxisError")(axis->axis, axis->ndim);
  }
  if (is_a<LinAlgError>(error)) {
    return py::module_::import("numpy.linalg").attr("LinAlgError")(message_of(error));
  }
  if (const auto* device = dynamic_cast<const DeviceError*>(&error)) {
    py::object exception = device_error(message_of(error));
    exception.attr("status") = device->status;
    return exception;
  }
  const std::pair<bool, py::handle> types[] = {
      {is_a<ValueError>(error), PyExc_ValueError},
      {is_a<TypeError>(error), PyExc_TypeError},
      {is_a<IndexError>(error), PyExc_IndexError},
      {is_a<OverflowError>(error), PyExc_OverflowError},
      {is_a<NotImplementedError>(error), PyExc_NotImplementedError},
      {is_a<AssertionError>(error), PyExc_AssertionError},
      {is_a<CompileError>(error), compile_error},
      {is_a<OutOfMemoryError>(error), out_of_memory_error}};
  for (const auto& [matches, type] : types) {
    if (matches) return type(message_of(error));
  }
  return py::handle(PyExc_RuntimeError)(message_of(error));
}

// Rethrows what is not clarray's own.
void translate(std::exception_ptr thrown) {
  try {
    if (thrown) std::rethrow_exception(std::move(thrown));
  } catch (const Error& error) {
    const py::object exception = to_python(error);
    PyErr_SetObject(py::type::handle_of(exception).ptr(), exception.ptr());
  }
}

}  // namespace

void raise_in_python() noexcept {
  if (!std::current_exception()) park_thread();  // the unwinding is not C++'s
  try {
    translate(std::current_exception());
  } catch (py::error_already_set& error) {
    error.restore();
  } catch (const py::builtin_exception& error) {
    error.set_error();
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
}

void bind_errors(py::module_& module) {
  device_error = add_exception(module, "DeviceError", PyExc_RuntimeError,
                               "No usable device, or a failed OpenCL call. `status` is its code.");
  compile_error = add_exception(module, "CompileError", PyExc_RuntimeError,
                                "Kernel source that cannot be translated or built.");
  out_of_memory_error = add_exception(module, "OutOfMemoryError", PyExc_MemoryError,
                                      "The device cannot hold the array.");
  py::register_local_exception_translator(translate);
}

}  // namespace clarray::python
