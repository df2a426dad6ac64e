#pragma once

#include <cstdint>

#include "clarray/device.h"

namespace clarray::engine {

// How generated kernels are shaped on one device. These affect speed, and how sums round.
struct Tuning {
  // Work-items share work through local memory. Otherwise each works alone, with no barrier.
  bool cooperative;
  // A few work-items loop over many outputs each. Otherwise each has one output or one vector.
  bool loops_in_runs;
  int vector_bytes;  // what a work-item loads from one array at once; 0 for one element
  int group_size;
  int64_t busy_items;       // work-items that keep the whole device busy
  int64_t least_steps;      // loads for each work-item below which a loop is not split
  int64_t coalesced_items;  // neighbouring work-items whose loads the memory system joins
  int64_t short_row;        // terms too few to share, so that a work-item takes several outputs
  int64_t tile_bytes;       // for the transposed inputs of one work-group; 0 for no tiles

  // Rough costs, which decide whether a fused kernel is worth compiling.
  double compile_seconds, launch_seconds, bytes_per_second;

  // The most work for one launch, where a step is about one multiply-add of a matrix product. A
  // watchdog could kill a longer one.
  double steps_per_launch;
  double steps_per_second;  // typically, where the limit above assumes the worst
  int64_t parameter_bytes;  // for all of a kernel's arguments
  bool prefers_serial;      // one work-item with plain writes scatters faster than all with atomics
};

// From the device's limits, unless CLARRAY_KERNEL_SHAPE is "gpu", "embedded" or "cpu".
Tuning tuning_for(const DeviceInfo& device);

}  // namespace clarray::engine
