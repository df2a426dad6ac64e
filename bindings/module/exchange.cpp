// OpenCL's handles as integers, for clarray.opencl.
#include "exchange.h"

#include "convert.h"

namespace clarray::python {

void bind_exchange(py::module_& module) {
  module.def("opencl_context",
             [](int device) { return reinterpret_cast<uintptr_t>(opencl_context(device)); });
  module.def("opencl_queue",
             [](int device) { return reinterpret_cast<uintptr_t>(opencl_queue(device)); });
  module.def("use_context",
             [](uintptr_t context) { return use_context(to_handle<cl_context>(context)); });
  module.def("use_queue",
             [](uintptr_t queue) { return use_queue(to_handle<cl_command_queue>(queue)); });
  module.def("export_buffer", [](const Array& array, uintptr_t queue) {
    return reinterpret_cast<uintptr_t>(export_buffer(array, to_handle<cl_command_queue>(queue)));
  });
  // The runtime drops an owner under the GIL.
  module.def("import_buffer", [](uintptr_t buffer, uint64_t byte_offset, Dtype dtype,
                                 const Dims& shape, const Dims& strides, uintptr_t queue,
                                 const py::object& owner, std::optional<bool> copy) {
    return import_buffer(
        {to_handle<cl_mem>(buffer), byte_offset, dtype, shape, strides},
        {to_handle<cl_command_queue>(queue), std::make_shared<py::object>(owner), to_copy(copy)});
  });
}

}  // namespace clarray::python
