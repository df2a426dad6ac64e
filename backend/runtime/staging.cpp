#include "runtime/staging.h"

#include "clarray/error.h"
#include "runtime/events.h"
#include "runtime/status.h"

namespace clarray::runtime {
namespace {

constexpr size_t kSlotAlignment = 256;

// A transfer that failed is reported once. It must not keep its chunk for ever.
void wait_until_unused(cl::Event& last_use) {
  if (last_use.get() == nullptr) return;
  try {
    wait_for(last_use);
  } catch (const Error&) {
    if (last_use.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() < 0) last_use = cl::Event();
    throw;
  }
}

}  // namespace

StagingRing::StagingRing(int device, const cl::Context& context, const cl::Device& handle,
                         size_t chunk_bytes)
    : chunk_bytes_(chunk_bytes), idle_queue_(device, -1, context, handle) {
  const size_t bytes = chunk_bytes * last_uses_.size();
  cl_int status = CL_SUCCESS;
  buffer_ = cl::Buffer(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, nullptr, &status);
  check(status, "clCreateBuffer (pinned staging)");
  data_ = idle_queue_.map(buffer_, CL_MAP_READ | CL_MAP_WRITE, 0, bytes);
}

StagingRing::~StagingRing() {
  log_failure(idle_queue_.handle().enqueueUnmapMemObject(buffer_, data_),
              "clEnqueueUnmapMemObject");
}

StagingRing::Slot StagingRing::acquire(size_t bytes, const cl::CommandQueue& queue) {
  if (used_ + bytes > chunk_bytes_ || queue.get() != current_user_.get()) {
    const size_t next = (current_ + 1) % last_uses_.size();
    wait_until_unused(last_uses_[next]);
    current_ = next;
    used_ = 0;
    current_user_ = queue;
  }
  const Slot slot{data_ + current_ * chunk_bytes_ + used_, &last_uses_[current_]};
  used_ += (bytes + kSlotAlignment - 1) / kSlotAlignment * kSlotAlignment;
  return slot;
}

Staging::Staging(int device, cl::Context context, cl::Device handle, size_t chunk_bytes)
    : device_(device),
      context_(std::move(context)),
      handle_(std::move(handle)),
      chunk_bytes_(chunk_bytes) {
  lease();
}

Staging::Lease Staging::lease() {
  const std::lock_guard lock(mutex_);
  if (idle_.empty())
    return {new StagingRing(device_, context_, handle_, chunk_bytes_), GiveBack{this}};
  Lease ring(idle_.back().release(), GiveBack{this});
  idle_.pop_back();
  return ring;
}

void Staging::GiveBack::operator()(StagingRing* ring) const {
  const std::lock_guard lock(staging->mutex_);
  staging->idle_.emplace_back(ring);
}

}  // namespace clarray::runtime
