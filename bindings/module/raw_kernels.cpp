#include <pybind11/numpy.h>

#include "clarray/raw_kernel.h"
#include "convert.h"

namespace clarray::python {
namespace {

// `simplify` turns a rarer argument into bytes, a number, or a tuple that holds an array of bytes.
RawArgument to_argument(py::handle object, py::handle simplify) {
  if (const NdarrayObject* ndarray = as_ndarray(object)) return ndarray->array;
  if (object.is_none()) return nullptr;
  if (!PySequence_Check(object.ptr())) {
    if (const std::optional<Operand> number = try_operand(object)) return *number->scalar();
  }
  const py::object simple = simplify(object);
  if (py::isinstance<py::bytes>(simple)) return RawArgument(simple.cast<std::string>());
  if (py::isinstance<py::tuple>(simple)) return RawArgument::Memory{to_array(simple[py::int_(0)])};
  return *to_operand(simple).scalar();
}

void launch(const RawKernel& kernel, const Dims& grid, const Dims& block, const py::tuple& objects,
            Integer shared_bytes, py::handle simplify) {
  std::vector<RawArgument> arguments;
  arguments.reserve(objects.size());
  for (const py::handle object : objects) arguments.push_back(to_argument(object, simplify));
  kernel(grid, block, arguments, shared_bytes);
}

}  // namespace

void bind_raw_kernels(py::module_& module) {
  py::class_<RawModule>(module, "RawModule")
      .def(py::init<std::string, const std::vector<std::string>&>())
      .def("get_global",
           [](const RawModule& self, const std::string& name) { return self.get_global(name); })
      .def("check", [](const RawModule& self) { self.check(); });
  py::class_<RawKernel>(module, "RawKernel")
      .def(py::init<const RawModule&, std::string>())
      .def("launch", launch)
      .def("attributes", [](const RawKernel& self) {
        const RawKernel::Attributes found = self.attributes();
        return py::make_tuple(found.max_threads_per_block, found.shared_bytes,
                              found.max_dynamic_shared_bytes, found.private_bytes);
      });
}

}  // namespace clarray::python
