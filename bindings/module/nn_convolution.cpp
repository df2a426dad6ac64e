#include "convert.h"
#include "module.h"

namespace clarray::python {

void bind_convolution(py::module_& /*nn*/) {}

}  // namespace clarray::python
