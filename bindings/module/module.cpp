#include "module.h"

#include "clarray/device.h"
#include "convert.h"
#include "signatures.h"

PYBIND11_MODULE(_core, module) {
  using namespace clarray::python;  // NOLINT(google-build-using-namespace)
  module.doc() = "The C++ library behind clarray. Use the names in the clarray package.";
  module.attr("__version__") = std::string(clarray::version());
  module.attr("max_ndim") = clarray::kMaxNdim;
  load_numpy();
  bind_interpreter();
  bind_errors(module);
  bind_device_type(module);
  bind_devices(module);
  bind_controls(module);
  bind_memory_hooks(module);
  bind_ndarray(module);
  bind_capture(module);
  bind_creation(module);
  bind_manipulation(module);
  bind_ufuncs(module);
  bind_reductions(module);
  bind_products(module);
  bind_linalg(module);
  bind_random(module);
  bind_exchange(module);
  bind_dlpack(module);
  bind_sorting(module);
  bind_statistics(module);
  bind_routines(module);
  bind_complex_parts(module);
  bind_user_kernels(module);
  bind_raw_kernels(module);
  py::module_ fft = module.def_submodule("fft");
  bind_fft(fft);
  py::module_ nn = module.def_submodule("nn");
  bind_convolution(nn);
  bind_layers(nn);
  bind_recurrent(nn);
  add_signatures(module);
}
