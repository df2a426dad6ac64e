#include "runtime/queue.h"

#include "runtime/status.h"

namespace clarray::runtime {
namespace {

constexpr size_t kSlotAlignment = 256;

cl::CommandQueue create_queue(const cl::Context& context, const cl::Device& device) {
  cl_int status = CL_SUCCESS;
  cl::CommandQueue queue(context, device, 0, &status);
  check(status, "clCreateCommandQueue");
  return queue;
}

}  // namespace

void wait_for(const cl::Event& event) { check(event.wait(), "clWaitForEvents"); }

Staging::~Staging() {
  for (const Chunk& chunk : chunks_) {
    if (chunk.data != nullptr) queue_.enqueueUnmapMemObject(chunk.buffer, chunk.data);
  }
  queue_.finish();
}

void Staging::allocate(Chunk& chunk) {
  cl_int status = CL_SUCCESS;
  chunk.buffer =
      cl::Buffer(queue_.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
                 kChunkBytes, nullptr, &status);
  check(status, "clCreateBuffer (pinned staging)");
  void* data = queue_.enqueueMapBuffer(chunk.buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                       kChunkBytes, nullptr, nullptr, &status);
  check(status, "clEnqueueMapBuffer (pinned staging)");
  chunk.data = static_cast<std::byte*>(data);
}

Staging::Slot Staging::acquire(size_t bytes) {
  if (used_ + bytes > kChunkBytes) {
    const size_t next = (current_ + 1) % chunks_.size();
    if (chunks_[next].last_use.get() != nullptr) wait_for(chunks_[next].last_use);
    current_ = next;
    used_ = 0;
  }
  Chunk& chunk = chunks_[current_];
  if (chunk.data == nullptr) allocate(chunk);
  const Slot slot{chunk.data + used_, &chunk.last_use};
  used_ += (bytes + kSlotAlignment - 1) / kSlotAlignment * kSlotAlignment;
  return slot;
}

Queue::Queue(int device, const cl::Context& context, const cl::Device& handle)
    : device_(device), handle_(create_queue(context, handle)), staging_(handle_) {}

cl::Event Queue::mark() {
  cl::Event event;
  check(handle_.enqueueMarkerWithWaitList(nullptr, &event), "clEnqueueMarkerWithWaitList");
  flush();  // or another queue could wait for it for ever
  return event;
}

void Queue::wait(const cl::Event& event) {
  const std::vector<cl::Event> events{event};
  check(handle_.enqueueBarrierWithWaitList(&events), "clEnqueueBarrierWithWaitList");
}

void Queue::flush() { check(handle_.flush(), "clFlush"); }

void Queue::finish() { check(handle_.finish(), "clFinish"); }

}  // namespace clarray::runtime
