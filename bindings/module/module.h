// The parts of the module clarray._core.
#pragma once

#include <pybind11/pybind11.h>

namespace clarray::python {

namespace py = pybind11;

void bind_interpreter();
void bind_errors(py::module_& module);
void bind_device_type(py::module_& module);
void bind_devices(py::module_& module);
void bind_controls(py::module_& module);
void bind_capture(py::module_& module);
void bind_memory_hooks(py::module_& module);
void bind_ndarray(py::module_& module);
void bind_creation(py::module_& module);
void bind_manipulation(py::module_& module);
void bind_ufuncs(py::module_& module);
void bind_reductions(py::module_& module);
void bind_products(py::module_& module);
void bind_linalg(py::module_& module);
void bind_random(py::module_& module);
void bind_exchange(py::module_& module);
void bind_dlpack(py::module_& module);
void bind_sorting(py::module_& module);
void bind_statistics(py::module_& module);
void bind_routines(py::module_& module);
void bind_complex_parts(py::module_& module);
void bind_user_kernels(py::module_& module);
void bind_raw_kernels(py::module_& module);

// This fills the submodule `fft`.
void bind_fft(py::module_& module);

// These fill the submodule `nn`.
void bind_convolution(py::module_& nn);
void bind_layers(py::module_& nn);
void bind_recurrent(py::module_& nn);

// Python before 3.14 ends a daemon thread that asks for the GIL during exit by unwinding its stack,
// which aborts the process at the first destructor or `catch`. This stops it instead, as 3.14 does.
[[noreturn]] void park_thread();

// Raises the exception in flight as a Python one. Call it from a `catch` block.
void raise_in_python() noexcept;

// The one Device object that arrays on `device` report.
py::object device_object(int device);

}  // namespace clarray::python
