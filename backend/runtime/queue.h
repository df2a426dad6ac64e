#pragma once

#include <CL/opencl.hpp>
#include <array>
#include <cstddef>
#include <mutex>

namespace clarray::runtime {

void wait_for(const cl::Event& event);

// A ring of pinned host memory that transfers pass through. Drivers copy from pinned memory
// without blocking and several times as fast, and the caller's memory is free on return.
class Staging {
 public:
  static constexpr size_t kChunkBytes = size_t{2} << 20;

  struct Slot {
    std::byte* data;
    cl::Event* last_use;  // set this to the transfer that uses the slot
  };

  explicit Staging(cl::CommandQueue queue) : queue_(std::move(queue)) {}
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  // Room for up to kChunkBytes. It stays untouched during the next call, so that two transfers
  // can overlap. Waits if the device is a whole ring behind. Hold `mutex` while using slots.
  Slot acquire(size_t bytes);

  std::mutex mutex;

 private:
  struct Chunk {
    cl::Buffer buffer;
    std::byte* data = nullptr;
    cl::Event last_use;
  };

  void allocate(Chunk& chunk);

  cl::CommandQueue queue_;
  std::array<Chunk, 4> chunks_;
  size_t current_ = 0;
  size_t used_ = 0;  // of the current chunk
};

// An in-order command queue.
class Queue {
 public:
  Queue(int device, const cl::Context& context, const cl::Device& handle);

  int device() const { return device_; }
  const cl::CommandQueue& handle() const { return handle_; }
  Staging& staging() { return staging_; }

  // An event that completes after everything enqueued so far.
  cl::Event mark();

  // Holds back later commands until `event` completes.
  void wait(const cl::Event& event);

  void flush();
  void finish();

 private:
  int device_;
  cl::CommandQueue handle_;
  Staging staging_;
};

}  // namespace clarray::runtime
