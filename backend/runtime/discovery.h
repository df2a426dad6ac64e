// Finds the OpenCL devices and puts them in order.
#pragma once

#include <CL/cl.h>

#include <string_view>
#include <vector>

#include "clarray/device.h"

namespace clarray::runtime {

// Sorts best first, sets each rank, and moves the device that `choice` names to the front.
// `choice` is empty, a rank, "platform:device", or part of a name in any letter case.
void order_devices(std::vector<DeviceInfo>& devices, std::string_view choice);

// Throws ValueError unless `device` is the id of a device.
const DeviceInfo& device_info(int device);

cl_device_id device_handle(const DeviceInfo& info);

}  // namespace clarray::runtime
