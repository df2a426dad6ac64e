#pragma once

#include <CL/cl.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace clarray::runtime {

struct Block;
class Pool;
struct Sharing;

// Device memory that an array and its views share. It counts against the pool's limit while they
// hold it, but takes a block only at its first use, so a temporary that fusion removes has none.
class Allocation : public std::enable_shared_from_this<Allocation> {
 public:
  Allocation(int device, uint64_t bytes);
  Allocation(int device, std::unique_ptr<Block> imported);  // which the pool does not count
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation();

  int device() const { return device_; }
  uint64_t bytes() const { return bytes_; }
  uint64_t block_bytes() const { return block_bytes_; }

  // Synthetic, since OpenCL 1.2 buffers have none. Zero for zero bytes.
  uint64_t address();

  // Counts the views that a program can still reach. The first may throw OutOfMemoryError.
  void hold();
  void let_go() noexcept;
  bool is_held() const { return holders_ > 0; }
  bool has_views() const { return holders_ > source_holders_; }  // not only shelved dependants

  // A shelved array (engine/shelf.h) reserves nothing, and its block need not keep its value.
  // Change this only while holding it. `unshelve` gives false if there is no room, even with the
  // bytes that the caller is about to release.
  bool is_shelved() const { return is_shelved_; }
  void shelve();
  bool unshelve(uint64_t releasing);

  // One that a recording has made (engine/capture) reserves nothing until its commands run, and
  // most never do. Defer before the first hold, and end that while holding it. If the end checks
  // the limit, it may throw as `hold` does.
  bool is_deferred() const { return is_deferred_; }
  void defer_reservation() { is_deferred_ = true; }
  void end_deferral(bool checks_limit);

  // It has a recipe, or is a source of one.
  std::atomic<bool> is_in_recipe{false};

  // These are under the window's lock.
  std::shared_ptr<void> shelf_item;
  std::vector<std::weak_ptr<Allocation>> dependants;  // all whose recipes start from it, and others
  bool has_writer = false;                            // a command that writes it has been accepted

  // While the host has the memory mapped, the engine keeps the device away from it.
  std::atomic<int> map_count{0};

  // Another library has it too (runtime/sharing.h). `sharing` is set before the flag.
  std::atomic<bool> is_shared{false};
  std::unique_ptr<Sharing> sharing;

  // Something has written it; a command that was to write it never ran.
  std::atomic<bool> has_value{false}, is_spoiled{false};

  // The rest is for the engine, under its lock.

  // These are null before `set_block`, and for zero bytes, which OpenCL cannot allocate.
  Block* block() const { return block_.get(); }
  cl_mem buffer() const;

  void set_block(std::unique_ptr<Block> block);
  void free_block();
  void take_block_from(Allocation& donor);

  std::string failure;               // why it is spoiled
  std::vector<std::byte> host_copy;  // its value, if it gave up a block and could not get another

 private:
  friend class Hold;

  void reserve();

  int device_;
  Pool& pool_;
  uint64_t bytes_, block_bytes_;
  std::atomic<int> holders_{0}, source_holders_{0};
  std::atomic<bool> is_shelved_{false}, is_deferred_{false};
  std::atomic<uint64_t> address_{0};
  std::unique_ptr<Block> block_;
};

// Holds an allocation, unless it is too late for that.
class Hold {
 public:
  Hold(std::shared_ptr<Allocation> allocation, bool is_for_source);
  Hold(Hold&&) = default;
  Hold& operator=(Hold&&) = delete;
  ~Hold();

  explicit operator bool() const { return allocation_ != nullptr; }

  // Whether only shelved arrays hold it, as their source. The pool notes when one becomes so.
  bool is_orphan() const { return allocation_->holders_ == allocation_->source_holders_; }

  // The bytes that its end would release.
  uint64_t bytes_kept() const { return allocation_->holders_ == 1 ? allocation_->block_bytes_ : 0; }

 private:
  std::shared_ptr<Allocation> allocation_;
  bool is_for_source_;
};

}  // namespace clarray::runtime
