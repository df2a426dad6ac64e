#pragma once

#include <CL/opencl.hpp>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "clarray/device.h"

namespace clarray::runtime {

class Queue;

// One OpenCL buffer.
struct Block {
  cl::Buffer buffer;
  uint64_t bytes = 0;
  uint64_t address = 0;   // synthetic: OpenCL 1.2 buffers have none
  uint64_t freed_at = 0;  // by the pool's count of frees

  // The engine orders each use after the last one, also once the block has a new owner.
  Queue* last_queue = nullptr;

  // While the host has the block mapped, the engine keeps the device away from it. If an unmap
  // fails, `mapped` stays set with no count, and the next use tries again.
  std::byte* mapped = nullptr;
  int map_count = 0;

  // On the last queue. Gives OpenCL's status.
  cl_int unmap();
};

// Keeps freed buffers in size classes for reuse. Creating a buffer costs far more than a launch.
class Pool {
 public:
  // The limit starts as CUPY_GPU_MEMORY_LIMIT says.
  Pool(cl::Context context, const DeviceInfo& device);

  // At least `bytes`, padded to a multiple of 512. Throws OutOfMemoryError with the sizes.
  std::unique_ptr<Block> take(uint64_t bytes);
  void give_back(std::unique_ptr<Block> block);

  void trim();
  void set_limit(uint64_t bytes);
  PoolUsage usage();

  // Throws OutOfMemoryError, saying that `what` and how much the arrays hold.
  [[noreturn]] void fail_for_room(const std::string& what);

 private:
  std::unique_ptr<Block> create(uint64_t bytes);
  uint64_t capacity() const;
  void evict_down_to(uint64_t total);

  cl::Context context_;
  const DeviceInfo& device_;
  std::mutex mutex_;
  std::unordered_map<uint64_t, std::deque<std::unique_ptr<Block>>>
      cached_;  // by size, oldest first
  PoolUsage usage_;
  uint64_t peak_used_ = 0;
  uint64_t frees_ = 0;
};

}  // namespace clarray::runtime
