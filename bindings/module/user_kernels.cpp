#include "clarray/user_kernel.h"
#include "convert.h"

namespace clarray::python {
namespace {

std::vector<Operand> to_operands(const py::tuple& arguments) {
  std::vector<Operand> operands;
  operands.reserve(arguments.size() + 1);
  for (const py::handle argument : arguments) operands.push_back(to_operand(argument));
  return operands;
}

// CuPy's default is -1.
std::optional<int64_t> to_size(py::handle object) {
  if (object.is_none()) return std::nullopt;
  const int64_t size = PyNumber_AsSsize_t(object.ptr(), PyExc_ValueError);
  if (size != -1) return size;
  if (PyErr_Occurred() != nullptr) throw py::error_already_set();
  return std::nullopt;
}

// Outputs that the caller passed come back as the same objects.
py::tuple to_results(const std::vector<Array>& outputs, const py::tuple& arguments, size_t inputs) {
  py::tuple results(outputs.size());
  for (size_t n = 0; n < outputs.size(); ++n) {
    results[n] = arguments.size() > inputs ? py::object(arguments[inputs + n]) : wrap(outputs[n]);
  }
  return results;
}

template <typename Kernel>
py::class_<Kernel> bind_kernel(py::module_& module, const char* name) {
  return py::class_<Kernel>(module, name)
      .def_property_readonly("nin", &Kernel::input_count)
      .def_property_readonly("nout", &Kernel::output_count);
}

}  // namespace

void bind_user_kernels(py::module_& module) {
  using Text = const std::string&;
  using Options = const std::vector<std::string>&;
  bind_kernel<ElementwiseKernel>(module, "ElementwiseKernel")
      .def(py::init([](Text in, Text out, Text operation, Text name, Text preamble, Text loop_prep,
                       Text after_loop, Options options) {
        return ElementwiseKernel(
            {in, out, operation, name, preamble, loop_prep, after_loop, options});
      }))
      .def("run", [](const ElementwiseKernel& kernel, const py::tuple& arguments, py::handle size) {
        return to_results(kernel(to_operands(arguments), to_size(size)), arguments,
                          kernel.input_count());
      });
  bind_kernel<ReductionKernel>(module, "ReductionKernel")
      .def(py::init([](Text in, Text out, Text map, Text reduce, Text post_map, Text identity,
                       Text name, Text reduce_type, Text preamble, Options options) {
        return ReductionKernel(
            {in, out, map, reduce, post_map, identity, name, reduce_type, preamble, options});
      }))
      .def("run", [](const ReductionKernel& kernel, const py::tuple& arguments,
                     const std::optional<Dims>& axes, bool keepdims) {
        return to_results(kernel(to_operands(arguments), axes, keepdims), arguments,
                          kernel.input_count());
      });
}

}  // namespace clarray::python
