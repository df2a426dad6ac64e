// Checks a RawKernel's arguments against its parameters, and lays them out for the driver.
#pragma once

#include <string_view>
#include <vector>

#include "clarray/raw_kernel.h"
#include "dialect/raw_program.h"
#include "engine/grid.h"

namespace clarray::ops {

const Array* array_of(const RawArgument& argument);  // null if it is none

// Fills in `command.arguments`, and returns the bytes of local memory among them. `variables` are
// the arrays of the program's.
int64_t bind_arguments(std::string_view op, const dialect::RawProgram& program,
                       const std::vector<RawArgument>& arguments,
                       const std::vector<Array>& variables, int64_t shared_bytes,
                       engine::GridCommand& command);

}  // namespace clarray::ops
