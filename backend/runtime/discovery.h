// Finds the OpenCL platforms and devices, for `platforms()` and `devices()`.
#pragma once

#include <CL/cl.h>

#include "clarray/device.h"

namespace clarray::runtime {

// Throws ValueError unless `device` is the id of a device.
const DeviceInfo& device_info(int device);

inline cl_device_id device_handle(const DeviceInfo& info) {
  return static_cast<cl_device_id>(info.handle);
}

}  // namespace clarray::runtime
