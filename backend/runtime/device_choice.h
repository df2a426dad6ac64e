#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "clarray/device.h"

namespace clarray::runtime {

// Sorts best first, sets each rank, and moves the device that `choice` names to the front.
// `choice` is empty, a rank, "platform:device", or part of a name in any letter case.
void order_devices(std::vector<DeviceInfo>& devices, std::string_view choice);

// Without the spaces and nulls that drivers pad names with.
std::string trimmed(std::string_view text);

}  // namespace clarray::runtime
