// What the bindings of OpenCL's handles and of DLPack share.
#pragma once

#include <cstdint>
#include <optional>

#include "clarray/opencl.h"

namespace clarray::python {

// Python knows a handle by its address.
template <typename Handle>
Handle to_handle(uintptr_t address) {
  return reinterpret_cast<Handle>(address);  // NOLINT(performance-no-int-to-ptr)
}

// The Array API's `copy` argument.
inline Copy to_copy(std::optional<bool> copy) {
  return !copy ? Copy::kIfNeeded : *copy ? Copy::kAlways : Copy::kNever;
}

}  // namespace clarray::python
