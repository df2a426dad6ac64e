#include "runtime/sharing.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "clarray/error.h"
#include "runtime/fork.h"
#include "runtime/interpreter.h"
#include "runtime/pool.h"
#include "runtime/status.h"

namespace clarray::runtime {
namespace {

struct Registry {
  std::mutex mutex;
  std::unordered_map<cl_mem, std::weak_ptr<Allocation>> allocations;
};

// Never destroyed, since arrays with static lifetime may outlast it.
Registry& registry() {
  static auto* const kRegistry = new Registry;
  return *kRegistry;
}

void add_once(std::vector<cl::CommandQueue>& queues, const cl::CommandQueue& queue) {
  if (std::find(queues.begin(), queues.end(), queue) == queues.end()) queues.push_back(queue);
}

// These two need the registry's lock.
Sharing& sharing_of(Allocation& allocation) {
  if (!allocation.sharing) allocation.sharing = std::make_unique<Sharing>();
  allocation.is_shared = true;
  return *allocation.sharing;
}

void enter(Allocation& allocation) {
  sharing_of(allocation).buffer = allocation.buffer();
  registry().allocations[allocation.buffer()] = allocation.weak_from_this();
  allocation.has_value = true;
}

}  // namespace

// By now the buffer, or another with its handle, may have a new allocation.
Sharing::~Sharing() {
  const std::lock_guard lock(registry().mutex);
  auto& allocations = registry().allocations;
  const auto found = allocations.find(buffer);
  if (found != allocations.end() && found->second.expired()) allocations.erase(found);
}

void share(Allocation& allocation, const cl::CommandQueue& peer) {
  const std::lock_guard lock(registry().mutex);
  add_once(sharing_of(allocation).peers, peer);
}

void publish(Allocation& allocation) {
  const std::lock_guard lock(registry().mutex);
  enter(allocation);
}

std::shared_ptr<Allocation> allocation_of(const cl::Buffer& buffer, uint64_t bytes, int device) {
  std::shared_ptr<Allocation> allocation;  // its end takes the lock
  const std::lock_guard lock(registry().mutex);
  allocation = registry().allocations[buffer.get()].lock();
  if (allocation) return allocation;
  auto block = std::make_unique<Block>();
  block->buffer = buffer;
  block->bytes = block->wanted_bytes = bytes;
  block->kind = Block::kImported;
  allocation = std::make_shared<Allocation>(device, std::move(block));
  enter(*allocation);
  return allocation;
}

void Peers::add_shared(Sharing& sharing) {
  const std::lock_guard lock(registry().mutex);
  for (const cl::CommandQueue& peer : sharing.peers) add_once(peers_, peer);
  sharing.last_queue = &queue_;
}

// A marker follows all that its queue holds, and a barrier holds back all that comes later, even in
// a queue that runs out of order.
void Peers::go_first() const {
  for (const cl::CommandQueue& peer : peers_) {
    if (peer != queue_.handle()) queue_.wait(mark_end_of(peer));
  }
}

void Peers::go_next() const {
  cl::Event done;
  for (const cl::CommandQueue& peer : peers_) {
    if (peer == queue_.handle()) continue;
    if (done.get() == nullptr) done = queue_.mark();
    hold_back(peer, done);
  }
}

struct Owners::Lease {
  ~Lease() {
    std::unique_lock sharing_lock(registry().mutex);
    Queue* queue = allocation->sharing->last_queue;
    sharing_lock.unlock();
    Entry entry{std::move(owner)};
    try {
      if (queue != nullptr) entry.done = queue->mark();
    } catch (const Error&) {
      log_failure(queue->handle().finish(), "clFinish");
    }
    const std::lock_guard lock(owners.mutex_);
    owners.waiting_.push_back(std::move(entry));
    owners.any_ = true;
  }

  Owners& owners;
  std::shared_ptr<Allocation> allocation;
  std::shared_ptr<void> owner;
};

std::shared_ptr<Allocation> Owners::tie(std::shared_ptr<Allocation> allocation,
                                        std::shared_ptr<void> owner) {
  if (!owner) return allocation;
  const auto lease = share_handles<Lease>(*this, std::move(allocation), std::move(owner));
  return {lease, lease->allocation.get()};
}

void Owners::drop_those_done() {
  thread_local std::vector<std::shared_ptr<void>> leaving;
  const auto has_ended = [](const cl::Event& event) {
    return event.get() == nullptr || event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() <= 0;
  };
  {
    const std::lock_guard lock(mutex_);
    for (; !waiting_.empty() && has_ended(waiting_.front().done); waiting_.pop_front()) {
      leaving.push_back(std::move(waiting_.front().owner));
    }
    any_ = !waiting_.empty();
  }
  if (!leaving.empty()) consult([] { std::exchange(leaving, {}).clear(); });
}

}  // namespace clarray::runtime
