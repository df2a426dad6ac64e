#include "engine/tuning.h"

#include <cstdlib>

#include "runtime/fail.h"

namespace clarray::engine {
namespace {

bool wants_gpu_shape(const DeviceInfo& device) {
  const char* setting = std::getenv("CLARRAY_KERNEL_SHAPE");
  const std::string_view shape = setting != nullptr ? setting : "";
  if (shape.empty()) return device.type != DeviceType::kCpu;
  if (shape != "gpu" && shape != "cpu") {
    fail<ValueError>("CLARRAY_KERNEL_SHAPE must be gpu or cpu, not {}", shape);
  }
  return shape == "gpu";
}

}  // namespace

Tuning tuning_for(const DeviceInfo& device) {
  const bool gpu = wants_gpu_shape(device);
  Tuning tuning{};
  tuning.cooperative = gpu;
  tuning.map_vector_bytes = gpu ? 16 : 0;
  tuning.reduce_vector_bytes = gpu ? 16 : 64;
  tuning.group_size = gpu ? 256 : 1;
  tuning.busy_items = int64_t{device.compute_units} * (gpu ? 2048 : 8);
  tuning.least_steps = gpu ? 16 : 2048;
  tuning.coalesced_items = gpu ? 32 : 1;
  return tuning;
}

}  // namespace clarray::engine
