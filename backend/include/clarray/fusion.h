// Ops wait briefly in a window, where neighbours fuse into one kernel.
#pragma once

#include <cstdint>
#include <string_view>

#include "clarray/device.h"

namespace clarray {

// Every mode gives the same results.
enum class Fusion : uint8_t {
  kOff,     // each op is launched by its own call
  kAuto,    // a group of ops fuses once it recurs, or is large enough to repay a compile
  kAlways,  // a group fuses at first sight
};

// "off", "auto" and "always". Any other name throws ValueError.
std::string_view name_of(Fusion mode);
Fusion fusion_named(std::string_view name);

// For the whole process. It starts as CLARRAY_FUSION says, or else as kAuto.
Fusion fusion();
void set_fusion(Fusion mode);

// Launches the ops that are waiting, and does not wait for them. No program needs this to be right.
void flush(int device = current_device());

// The kernels that this process has compiled, or loaded from disk, for a device.
int64_t compile_count(int device = current_device());

}  // namespace clarray
