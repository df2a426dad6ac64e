// The parts of complex arrays.
#include "complex_parts.h"

#include "clarray/complex.h"
#include "clarray/manipulation.h"
#include "convert.h"

namespace clarray::python {

void warn_if_discarding(Dtype from, Dtype to) {
  if (!is_complex(from) || is_complex(to) || to == Dtype::kBool) return;
  const py::object category = py::module_::import("numpy.exceptions").attr("ComplexWarning");
  if (PyErr_WarnEx(category.ptr(), "the cast discards the imaginary parts; use .real", 1) != 0) {
    throw py::error_already_set();
  }
}

Array terms_for(const Array& array, std::optional<Dtype> dtype) {
  if (!is_complex(array.dtype()) || !dtype || is_complex(*dtype)) return array;
  warn_if_discarding(array.dtype(), *dtype);
  return *dtype == Dtype::kBool ? astype(array, *dtype) : real(array);
}

void bind_complex_parts(py::module_& module) {
  module.def("real",
             [](Held a) { return is_complex(a->dtype()) ? a.derive(real(*a)) : a.object(); });
  module.def("imag", [](Held a) { return a.derive(imag(*a)); });
  module.def("angle", angle);
}

}  // namespace clarray::python
