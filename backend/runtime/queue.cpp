#include "runtime/queue.h"

#include <algorithm>
#include <utility>

#include "runtime/status.h"

namespace clarray::runtime {
namespace {

// However small they are. The driver holds host memory for each.
constexpr int kCommandsInBatch = 512;

cl::CommandQueue create_command_queue(const cl::Context& context, const cl::Device& device) {
  cl_int status = CL_SUCCESS;
  cl::CommandQueue queue(context, device, 0, &status);
  check(status, "clCreateCommandQueue");
  return queue;
}

}  // namespace

Queue::Queue(int device, const cl::Context& context, const cl::Device& handle)
    : device_(device), handle_(create_command_queue(context, handle)) {}

cl::Event Queue::mark() {
  cl::Event event;
  check(handle_.enqueueMarkerWithWaitList(nullptr, &event), "clEnqueueMarkerWithWaitList");
  flush();  // or a wait for it might never end
  return event;
}

void Queue::wait(const cl::Event& event) {
  const std::vector<cl::Event> events{event};
  check(handle_.enqueueBarrierWithWaitList(&events), "clEnqueueBarrierWithWaitList");
}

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
      handle_.enqueueMapBuffer(buffer, CL_TRUE, flags, offset, bytes, nullptr, nullptr, &status);
  check(status, "clEnqueueMapBuffer");
  return static_cast<std::byte*>(data);
}

void Queue::flush() { check(handle_.flush(), "clFlush"); }

}  // namespace clarray::runtime
