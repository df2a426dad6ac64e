#pragma once

#include <cstdint>

#include "clarray/device.h"

namespace clarray::engine {

// How generated kernels are shaped on one device. These affect speed alone.
struct Tuning {
  // A GPU's shape: many work-items with little to do each, which share a reduction through local
  // memory. Otherwise a few work-items each loop over a long run, with no barrier.
  bool cooperative;
  int map_vector_bytes;     // what a work-item loads from one array at once; 0 for one element
  int reduce_vector_bytes;  // the same in a reduction
  int group_size;
  int64_t busy_items;       // work-items that keep the whole device busy
  int64_t least_steps;      // loads for each work-item below which a loop is not split
  int64_t coalesced_items;  // neighbouring work-items whose loads the memory system joins
};

// From the device's limits, unless CLARRAY_KERNEL_SHAPE is "gpu" or "cpu".
Tuning tuning_for(const DeviceInfo& device);

}  // namespace clarray::engine
