#pragma once

#include <CL/opencl.hpp>
#include <atomic>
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
  uint64_t freed_at = 0;  // by the pool's count of frees

  // The engine orders each use after the last one, also once the block has a new owner.
  Queue* last_queue = nullptr;

  // If an unmap fails, this stays set, and the next use tries again.
  std::byte* mapped = nullptr;

  // On the last queue. Gives OpenCL's status.
  cl_int unmap();
};

// Keeps freed buffers in size classes for reuse. Creating a buffer costs far more than a launch.
//
// Arrays reserve their bytes while they are held, which is what eager execution would have in use.
// Blocks are taken later or never, and may be kept a little longer by commands that wait.
class Pool {
 public:
  // The limit starts as CUPY_GPU_MEMORY_LIMIT says.
  Pool(cl::Context context, const DeviceInfo& device);

  // At least `bytes`, and a multiple of 512. Throws OutOfMemoryError if no buffer can be so large.
  uint64_t block_bytes(uint64_t bytes) const;

  // These take block sizes. `reserve` gives false past the limit, and `take` null past the device.
  bool reserve(uint64_t bytes);
  void release(uint64_t bytes) { reserved_ -= bytes; }
  std::unique_ptr<Block> take(uint64_t bytes);
  void give_back(std::unique_ptr<Block> block);

  // What more can be taken while staying near the most that has been reserved at once.
  uint64_t spare_bytes() const;

  // Whether the driver might not supply what is reserved, since other programs may hold the rest:
  // no flush has yet succeeded with so much, or one has run short.
  bool is_unproven() const { return has_been_short_ || peak_reserved_ > proven_; }
  void note_flush();
  void note_shortage() { has_been_short_ = true; }

  void trim();
  void set_limit(uint64_t bytes);
  PoolUsage usage();

  // Throws OutOfMemoryError, saying that `what` and how much the arrays hold.
  [[noreturn]] void fail_for_room(const std::string& what);
  [[noreturn]] void fail_to_allocate(uint64_t bytes);

  std::atomic<bool> has_orphans{false};  // see Hold

 private:
  std::unique_ptr<Block> create(uint64_t bytes);
  uint64_t capacity() const;
  void evict_down_to(uint64_t total);

  cl::Context context_;
  const DeviceInfo& device_;
  std::mutex mutex_;
  std::unordered_map<uint64_t, std::deque<std::unique_ptr<Block>>>
      cached_;  // by size, oldest first
  uint64_t cached_blocks_ = 0, frees_ = 0;
  std::atomic<uint64_t> limit_, taken_{0}, reserved_{0}, cached_bytes_{0};
  std::atomic<uint64_t> peak_reserved_{0}, proven_{0};
  std::atomic<bool> has_been_short_{false};
};

}  // namespace clarray::runtime
