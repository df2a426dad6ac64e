#pragma once

#include <CL/opencl.hpp>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "clarray/device.h"

namespace clarray::runtime {

class Queue;

// One OpenCL buffer.
struct Block {
  cl::Buffer buffer;
  uint64_t bytes = 0;
  uint64_t address = 0;  // synthetic: OpenCL 1.2 buffers have none
  // The engine orders each use after the last one, also once the block has a new owner.
  std::shared_ptr<Queue> last_queue;
};

// Keeps freed buffers in size classes for reuse. Creating a buffer costs far more than a launch.
class Pool {
 public:
  Pool(cl::Context context, const DeviceInfo& device)
      : context_(std::move(context)), device_(device) {}

  // At least `bytes`, padded to a multiple of 512. Throws OutOfMemoryError with the sizes.
  std::unique_ptr<Block> take(uint64_t bytes);
  void give_back(std::unique_ptr<Block> block);

  void trim();
  PoolUsage usage();

 private:
  std::unique_ptr<Block> create(uint64_t bytes);
  void drop_cached();

  cl::Context context_;
  const DeviceInfo& device_;
  std::mutex mutex_;
  std::unordered_map<uint64_t, std::vector<std::unique_ptr<Block>>> cached_;  // by size
  PoolUsage usage_;
};

}  // namespace clarray::runtime
