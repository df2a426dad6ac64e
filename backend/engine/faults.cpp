#include "engine/faults.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "engine/engine.h"
#include "engine/placement.h"
#include "runtime/events.h"
#include "runtime/fail.h"
#include "runtime/status.h"

namespace clarray::engine {

struct FaultInbox {
  std::mutex mutex;
  FaultRecord fault{};
};

namespace {

// CLARRAY_FAULT_* in kernels/prelude.cl.
enum FaultKind : uint8_t { kIndex = 1, kAssert, kNegativePower, kDistribution };

constexpr uint32_t kAccess = 16;  // in kernels/dialect/grid.cl

constexpr std::string_view kWhen = "found on the device, by an op since the last host read";

[[noreturn]] void throw_fault(const FaultRecord& fault) {
  switch (fault.kind) {
    case kIndex:
      fail<IndexError>("index {} is out of bounds for size {} ({})", fault.value, fault.extent,
                       kWhen);
    case kAccess:
      fail<IndexError>("an access on line {} of a RawKernel is out of bounds or misaligned ({})",
                       fault.value, kWhen);
    case kNegativePower:
      fail<ValueError>("integers to negative integer powers are not allowed: exponent {} ({})",
                       fault.value, kWhen);
    case kDistribution:
      fail<ValueError>("random: a distribution's parameters are out of range for sample {} ({})",
                       fault.value, kWhen);
    default:
      fail<AssertionError>("the assert on line {} of a kernel failed ({})", fault.value, kWhen);
  }
}

}  // namespace

const std::shared_ptr<FaultInbox>& own_inbox() {
  thread_local const auto kInbox = std::make_shared<FaultInbox>();
  return kInbox;
}

void Suspects::add(const std::shared_ptr<FaultInbox>& inbox) {
  if (!inbox || std::count(inboxes_.begin(), inboxes_.end(), inbox) > 0) return;
  inboxes_.push_back(inbox);
  empty_ = false;
}

void Suspects::settle(const FaultRecord& fault) {
  add(own_inbox());
  for (const std::shared_ptr<FaultInbox>& inbox : std::exchange(inboxes_, {})) {
    const std::lock_guard lock(inbox->mutex);
    if (inbox->fault.kind == 0) inbox->fault = fault;
  }
  empty_ = true;
}

void raise_delivered_fault() {
  const std::lock_guard lock(own_inbox()->mutex);
  const FaultRecord fault = std::exchange(own_inbox()->fault, {});
  if (fault.kind != 0) throw_fault(fault);
}

void Engine::raise_faults() {
  if (!launcher_.suspects.empty()) collect_fault();
  raise_delivered_fault();
}

void Engine::collect_fault() {
  // The read cannot be interrupted, so a kernel on another stream is waited for first.
  runtime::Block& record = launcher_.fault_record;
  runtime::Queue& queue = *context_.current_queue();
  const cl::Event done = with_launcher([&](Launcher&) {
    return record.last_queue != &queue ? record.last_queue->mark() : cl::Event();
  });
  if (done.get() != nullptr) runtime::wait_for(done);

  const runtime::Blocking blocking;
  const std::lock_guard reading(mutex_);
  FaultRecord fault{};
  claim(&record, queue);
  const cl::CommandQueue& handle = queue.handle();
  runtime::check(handle.enqueueReadBuffer(record.buffer, CL_TRUE, 0, sizeof(fault), &fault),
                 "clEnqueueReadBuffer");
  if (fault.kind != 0) {
    const std::vector<char> clear(sizeof(fault));  // some drivers can write only from the heap
    runtime::check(handle.enqueueWriteBuffer(record.buffer, CL_TRUE, 0, clear.size(), clear.data()),
                   "clEnqueueWriteBuffer");
  }
  launcher_.suspects.settle(fault);
}

}  // namespace clarray::engine
