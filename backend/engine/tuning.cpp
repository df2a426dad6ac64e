#include "engine/tuning.h"

#include <cstdlib>

#include "runtime/fail.h"

namespace clarray::engine {
namespace {

// Here `busy_items` is for each compute unit.
constexpr std::pair<std::string_view, Tuning> kShapes[] = {
    {"gpu", {true, false, 16, 16, 256, 2048, 16, 32}},
    {"embedded", {false, false, 16, 16, 64, 1024, 64, 1}},  // its local memory is global memory
    {"cpu", {false, true, 0, 64, 1, 8, 2048, 1}},
};

// Watchdogs allow two seconds or more. The estimate is one step for each unit in each cycle, which
// all but the smallest GPUs beat many times over.
constexpr double kSecondsPerLaunch = 0.5;
constexpr int kSlowestClockMhz = 200;  // some drivers report none

std::string_view shape_for(const DeviceInfo& device) {
  const char* setting = std::getenv("CLARRAY_KERNEL_SHAPE");
  if (setting != nullptr && *setting != '\0') return setting;
  if (device.type == DeviceType::kCpu && !device.cuts_long_loops) return "cpu";
  return device.dedicated_local_memory ? "gpu" : "embedded";
}

}  // namespace

Tuning tuning_for(const DeviceInfo& device) {
  const std::string_view shape = shape_for(device);
  for (auto [name, tuning] : kShapes) {
    if (name != shape) continue;
    tuning.busy_items *= device.compute_units;
    tuning.steps_per_launch = kSecondsPerLaunch * 1e6 * device.compute_units *
                              std::max(device.clock_mhz, kSlowestClockMhz);
    return tuning;
  }
  fail<ValueError>("CLARRAY_KERNEL_SHAPE must be gpu, embedded or cpu, not {}", shape);
}

}  // namespace clarray::engine
