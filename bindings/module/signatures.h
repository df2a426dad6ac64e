// Lets `inspect.signature` read the compiled functions, which pybind11 describes only in prose.
#pragma once

#include "module.h"

namespace clarray::python {

// For the functions of a module or class, and of those within it. Call it when all are defined.
void add_signatures(py::handle holder);

}  // namespace clarray::python
