#pragma once

#include <CL/opencl.hpp>
#include <array>
#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/queue.h"

namespace clarray::runtime {

// A ring of pinned host memory that transfers pass through. Drivers copy from pinned memory
// without blocking and several times as fast, and the caller's memory is free on return.
class StagingRing {
 public:
  struct Slot {
    std::byte* data;
    cl::Event* last_use;  // set this to the transfer that uses the slot
  };

  StagingRing(int device, const cl::Context& context, const cl::Device& handle, size_t chunk_bytes);
  ~StagingRing();

  // Room for up to a chunk, for a transfer on `queue`. It stays untouched during the next call, so
  // that two transfers can overlap. Waits if the device is a whole ring behind.
  Slot acquire(size_t bytes, const cl::CommandQueue& queue);

 private:
  size_t chunk_bytes_;
  std::array<cl::Event, 4> last_uses_;  // of each chunk
  Queue idle_queue_;                    // so that mapping waits for nothing
  cl::Buffer buffer_;
  std::byte* data_;
  size_t current_ = 0;
  size_t used_ = 0;                // of the current chunk
  cl::CommandQueue current_user_;  // one event can stand for a chunk's transfers on one queue only
};

// A device's rings. A transfer has one to itself, so it holds no lock while it waits.
class Staging {
 public:
  struct GiveBack {
    Staging* staging;
    void operator()(StagingRing* ring) const;
  };
  using Lease = std::unique_ptr<StagingRing, GiveBack>;

  // The first ring is made at once, so that reading a contiguous array needs no more memory.
  Staging(int device, cl::Context context, cl::Device handle, size_t chunk_bytes);

  size_t chunk_bytes() const { return chunk_bytes_; }
  Lease lease();

 private:
  int device_;
  cl::Context context_;
  cl::Device handle_;
  size_t chunk_bytes_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<StagingRing>> idle_;
};

}  // namespace clarray::runtime
