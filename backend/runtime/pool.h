#pragma once

#include <CL/opencl.hpp>
#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_set>

#include "clarray/device.h"
#include "runtime/orphans.h"

namespace clarray::runtime {

class Allocation;
class Queue;

// One OpenCL buffer.
struct Block {
  // Only the pool's own is ever used again, since another library may have retained the others.
  enum Kind : uint8_t { kPooled, kExported, kImported };

  static inline std::atomic<uint64_t> count{0};

  cl::Buffer buffer;
  uint64_t serial = ++count;  // since a driver may give a new buffer an old one's handle
  Kind kind = kPooled;
  uint64_t bytes = 0;
  uint64_t freed_at = 0;  // by the pool's count of frees

  // It is *lent* if it serves a smaller class.
  bool is_lent() const { return wanted_bytes < bytes; }
  uint64_t wanted_bytes = 0;
  std::weak_ptr<Allocation> borrower;

  // The engine orders each use after the last one, also once the block has a new owner.
  Queue* last_queue = nullptr;

  // If an unmap fails, this stays set, and the next use tries again.
  std::byte* mapped = nullptr;

  // On the last queue. Gives OpenCL's status.
  cl_int unmap();
};

// Keeps freed buffers in size classes for reuse. Creating a buffer costs far more than a launch.
//
// Large classes would each keep as many blocks as they have ever needed at once. So a large array
// borrows an idle block of a larger class, rather than take a new one. If that block or its room is
// then needed, the engine moves the array, so a loan never costs memory. It moves to a new block
// while the pool is near its peak, so that a loop need not repeat the copy in its next turn.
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
  bool reserve(uint64_t bytes, uint64_t releasing = 0);  // the caller will release those next
  void release(uint64_t bytes) { reserved_ -= bytes; }
  std::unique_ptr<Block> take(uint64_t bytes,
                              uint64_t most_bytes = 0);  // above `bytes`, it may lend
  std::unique_ptr<Block> take_new(uint64_t bytes);       // null if the cache has no room to grow
  void give_back(std::unique_ptr<Block> block);

  // An array that should move before a block of this size is taken; any borrower. Else null.
  std::shared_ptr<Allocation> borrower_in_way_of(uint64_t bytes);
  std::shared_ptr<Allocation> any_borrower();

  // If no idle block would serve for this size, the smallest array that has one on loan.
  std::shared_ptr<Allocation> smaller_borrower(uint64_t bytes);

  uint64_t capacity() const;  // the limit, or else the device's size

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
  static uint64_t created_by_this_thread();  // bytes so far, in all pools

  // Throws OutOfMemoryError, saying that `what` and how much the arrays hold.
  [[noreturn]] void fail_for_room(const std::string& what);
  [[noreturn]] void fail_to_allocate(uint64_t bytes);

  Orphans orphans;
  std::atomic<bool> is_crowded{false};  // a command has lacked memory, so `take_new` gives none

 private:
  using Cache = std::map<uint64_t, std::deque<std::unique_ptr<Block>>>;  // by size, oldest first

  Cache::iterator find_cached(uint64_t bytes, uint64_t most_bytes);
  bool has_room_for_loans(uint64_t more_bytes) const;
  bool may_lend(uint64_t bytes) const;
  std::shared_ptr<Allocation> least_borrower(uint64_t least_block, uint64_t below);
  void evict_smaller_than(uint64_t bytes, uint64_t total);
  void evict_oldest(Cache::iterator blocks);
  std::unique_ptr<Block> create(uint64_t bytes);
  std::unique_ptr<Block> hand_out(std::unique_ptr<Block> block, uint64_t bytes);
  uint64_t most_held(uint64_t peak) const;
  void evict_down_to(uint64_t total);

  cl::Context context_;
  const DeviceInfo& device_;
  std::mutex mutex_;
  Cache cached_;
  std::unordered_set<const Block*> lent_;
  uint64_t cached_blocks_ = 0, frees_ = 0;
  std::atomic<uint64_t> limit_, taken_{0}, reserved_{0}, cached_bytes_{0};
  std::atomic<uint64_t> wanted_{0};  // of what is taken
  std::atomic<uint64_t> peak_reserved_{0}, proven_{0};
  std::atomic<bool> has_been_short_{false};
};

}  // namespace clarray::runtime
