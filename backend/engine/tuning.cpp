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

int64_t knob(const char* name, int64_t value) {  // TEMPORARY
  const char* text = std::getenv(name);
  return text != nullptr ? std::atoll(text) : value;
}

}  // namespace

Tuning tuning_for(const DeviceInfo& device) {
  const bool gpu = wants_gpu_shape(device);
  Tuning tuning{};
  tuning.cooperative = gpu;
  tuning.map_vector_bytes = knob("K_MAPV", gpu ? 16 : 0);
  tuning.reduce_vector_bytes = knob("K_REDV", gpu ? 16 : 64);
  tuning.map_group_size = knob("K_MAPG", gpu ? 256 : 1024);
  tuning.reduce_group_size = knob("K_REDG", gpu ? 256 : 1);
  tuning.busy_items = int64_t{device.compute_units} * knob("K_BUSY", gpu ? 2048 : 8);
  tuning.least_steps = knob("K_STEPS", gpu ? 16 : 2048);
  tuning.coalesced_items = gpu ? 32 : 1;
  return tuning;
}

}  // namespace clarray::engine
