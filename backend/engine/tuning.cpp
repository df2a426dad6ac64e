#include "engine/tuning.h"

#include <cstdlib>

#include "runtime/fail.h"

namespace clarray::engine {
namespace {

// Here `busy_items` and `bytes_per_second` are for each compute unit. An embedded GPU's local
// memory is global memory.
// clang-format off
constexpr std::pair<std::string_view, Tuning> kShapes[] = {
    //            cooper- in     vector group  busy   least  coal-  short tile      seconds to:      bytes
    //            ative   runs   bytes  size   items  steps  esced  row   bytes     compile  launch  a second
    {"gpu",      {true,   false, 16,    256,   2048,  16,    32,    4,    16 << 10, 0.05,    6e-6,   10e9}},
    {"embedded", {false,  false, 16,    64,    1024,  64,    1,     4,    0,        0.5,     30e-6,  1e9}},
    {"cpu",      {false,  true,  0,     1,     8,     8192,  1,     8,    32 << 10, 0.5,     10e-6,  5e9}},
};
// clang-format on

// Watchdogs allow two seconds or more. The estimate is one step for each unit in each cycle, which
// all but the smallest GPUs beat many times over.
constexpr double kSecondsPerLaunch = 0.5;
constexpr double kTypicalStepsPerCycle = 32;
constexpr int kSlowestClockMhz = 200;  // some drivers report none

// On a CPU a scatter with atomics is over three times the work of a plain one.
constexpr int kMostCoresForSerial = 4;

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
    tuning.bytes_per_second *= device.compute_units;
    tuning.tile_bytes = std::min<int64_t>(tuning.tile_bytes, device.local_memory / 2);
    tuning.parameter_bytes = static_cast<int64_t>(device.max_parameter_bytes);
    const double cycles = 1e6 * device.compute_units * std::max(device.clock_mhz, kSlowestClockMhz);
    tuning.steps_per_launch = kSecondsPerLaunch * cycles;
    tuning.steps_per_second = kTypicalStepsPerCycle * cycles;
    tuning.prefers_serial = tuning.loops_in_runs && device.compute_units <= kMostCoresForSerial;
    return tuning;
  }
  fail<ValueError>("CLARRAY_KERNEL_SHAPE must be gpu, embedded or cpu, not {}", shape);
}

}  // namespace clarray::engine
