#include "convert.h"
#include "module.h"

namespace clarray::python {

void bind_recurrent(py::module_& /*nn*/) {}

}  // namespace clarray::python
