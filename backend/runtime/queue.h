#pragma once

#include <CL/opencl.hpp>
#include <atomic>
#include <cstddef>

namespace clarray::runtime {

cl::CommandQueue create_command_queue(const cl::Context& context, const cl::Device& device,
                                      cl_command_queue_properties properties);

// As `Queue::mark` and `Queue::wait`, for any queue.
cl::Event mark_end_of(const cl::CommandQueue& queue);
void hold_back(const cl::CommandQueue& queue, const cl::Event& event);

// An in-order command queue.
class Queue {
 public:
  Queue(int device, int number, const cl::Context& context, const cl::Device& handle,
        cl::CommandQueue given = {});  // a new one, if that is null

  int device() const { return device_; }
  int number() const { return number_; }  // among the device's queues
  const cl::CommandQueue& handle() const { return is_timed_ ? timed_ : plain_; }
  const cl::CommandQueue& plain() const { return plain_; }  // the one that other libraries know

  // Moves later commands to a twin whose events carry times, or back. Timing slows some drivers
  // down, and cannot be switched on for a queue that exists. Not thread-safe with itself.
  void set_timed(bool is_timed);

  // An event that completes after everything enqueued so far.
  cl::Event mark();
  cl::Event mark_with_time();  // not thread-safe with `set_timed`

  // Holds back later commands until `event` completes.
  void wait(const cl::Event& event);

  // Counts a command that is about to be enqueued, whose work is `share` of a batch. At most two
  // batches may be ahead of the device, so the caller must first wait for the result unless it is
  // null. Not thread-safe.
  cl::Event admit(double share);
  // However small they are. The driver holds host memory for each.
  static constexpr int kCommandsInBatch = 512;

  // Waits for the queue, and cannot be interrupted.
  std::byte* map(const cl::Buffer& buffer, cl_map_flags flags, size_t offset, size_t bytes);

  void flush();

  std::atomic<bool> is_lent{false};  // to a stream; for good, if it is a user's own

 private:
  const cl::CommandQueue& timed();

  int device_, number_;
  const cl::Context& context_;
  const cl::Device& device_handle_;
  cl::CommandQueue plain_, timed_;
  std::atomic<bool> is_timed_{false};
  double batch_filled_ = 0;
  cl::Event previous_batch_;
};

}  // namespace clarray::runtime
