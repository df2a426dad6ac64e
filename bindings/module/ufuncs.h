// What the files of the Python type clarray.ufunc share.
#pragma once

#include "clarray/ufunc.h"
#include "convert.h"

namespace clarray::python {

void bind_ufunc_methods(py::class_<Ufunc>& type);
void bind_array_ufunc(py::module_& module);

// A `where` argument. It is absent if it takes every element.
std::optional<Array> to_mask(py::handle object, int device);

// Whether `object` is of another library, and has an `__array_ufunc__`.
bool overrides_ufuncs(py::handle object);

}  // namespace clarray::python
