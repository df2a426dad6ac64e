#pragma once

#include <cstdint>

#include "clarray/device.h"

namespace clarray::engine {

// How generated kernels are shaped on one device. These affect speed alone.
struct Tuning {
  // Work-items share a reduction through local memory. Otherwise each works alone, with no barrier.
  bool cooperative;
  // A few work-items loop over many outputs each. Otherwise each has one output or one vector.
  bool loops_in_runs;
  int map_vector_bytes;     // what a work-item loads from one array at once; 0 for one element
  int reduce_vector_bytes;  // the same in a reduction
  int group_size;
  int64_t busy_items;       // work-items that keep the whole device busy
  int64_t least_steps;      // loads for each work-item below which a loop is not split
  int64_t coalesced_items;  // neighbouring work-items whose loads the memory system joins

  // The most work for one launch, where a step is about one multiply-add of a matrix product.
  double steps_per_launch;
};

// From the device's limits, unless CLARRAY_KERNEL_SHAPE is "gpu", "embedded" or "cpu".
Tuning tuning_for(const DeviceInfo& device);

}  // namespace clarray::engine
