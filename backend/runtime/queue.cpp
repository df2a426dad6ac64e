#include "runtime/queue.h"

#include <algorithm>
#include <utility>

#include "runtime/status.h"

namespace clarray::runtime {

cl::CommandQueue create_command_queue(const cl::Context& context, const cl::Device& device,
                                      cl_command_queue_properties properties) {
  cl_int status = CL_SUCCESS;
  cl::CommandQueue queue(context, device, properties, &status);
  check(status, "clCreateCommandQueue");
  return queue;
}

void hold_back(const cl::CommandQueue& queue, const cl::Event& event) {
  const std::vector<cl::Event> events{event};
  check(queue.enqueueBarrierWithWaitList(&events), "clEnqueueBarrierWithWaitList");
}

cl::Event mark_end_of(const cl::CommandQueue& queue) {
  cl::Event event;
  check(queue.enqueueMarkerWithWaitList(nullptr, &event), "clEnqueueMarkerWithWaitList");
  check(queue.flush(), "clFlush");  // or a wait for it might never end
  return event;
}

Queue::Queue(int device, int number, const cl::Context& context, const cl::Device& handle,
             cl::CommandQueue given)
    : device_(device),
      number_(number),
      context_(context),
      device_handle_(handle),
      plain_(given.get() != nullptr ? std::move(given) : create_command_queue(context, handle, 0)) {
}

const cl::CommandQueue& Queue::timed() {
  if (timed_.get() == nullptr) {
    timed_ = create_command_queue(context_, device_handle_, CL_QUEUE_PROFILING_ENABLE);
  }
  return timed_;
}

void Queue::set_timed(bool is_timed) {
  if (is_timed == is_timed_) return;
  hold_back(is_timed ? timed() : plain_, mark());
  is_timed_ = is_timed;
}

cl::Event Queue::mark() { return mark_end_of(handle()); }

// The twin takes only this marker, since other threads use `handle` with no lock.
cl::Event Queue::mark_with_time() {
  if (is_timed_) return mark();
  hold_back(timed(), mark());  // NVIDIA gives no time to a marker that has a wait list
  cl::Event event = mark_end_of(timed());
  wait(event);
  return event;
}

void Queue::wait(const cl::Event& event) { hold_back(handle(), event); }

cl::Event Queue::admit(double share) {
  cl::Event to_wait_for;
  if (batch_filled_ >= 1) {
    to_wait_for = std::exchange(previous_batch_, mark());
    batch_filled_ = 0;
  }
  batch_filled_ += std::max(share, 1.0 / kCommandsInBatch);
  return to_wait_for;
}

std::byte* Queue::map(const cl::Buffer& buffer, cl_map_flags flags, size_t offset, size_t bytes) {
  cl_int status = CL_SUCCESS;
  void* data =
      handle().enqueueMapBuffer(buffer, CL_TRUE, flags, offset, bytes, nullptr, nullptr, &status);
  check(status, "clEnqueueMapBuffer");
  return static_cast<std::byte*>(data);
}

void Queue::flush() { check(handle().flush(), "clFlush"); }

}  // namespace clarray::runtime
