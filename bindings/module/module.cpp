#include "module.h"

#include "clarray/device.h"
#include "convert.h"

PYBIND11_MODULE(_core, module) {
  using namespace clarray::python;  // NOLINT(google-build-using-namespace)
  module.doc() = "The C++ library behind clarray. Use the names in the clarray package.";
  module.attr("__version__") = std::string(clarray::version());
  load_numpy();
  bind_interpreter();
  bind_errors(module);
  bind_device_type(module);
  bind_devices(module);
  bind_controls(module);
  bind_ndarray(module);
  bind_creation(module);
  bind_manipulation(module);
  bind_math(module);
  bind_user_kernels(module);
  py::module_ nn = module.def_submodule("nn");
  bind_convolution(nn);
  bind_layers(nn);
  bind_recurrent(nn);
}
