// Memory that another library uses too, and so may read or write at any time.
#pragma once

#include <CL/opencl.hpp>
#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/allocation.h"
#include "runtime/queue.h"

namespace clarray::runtime {

// What a shared allocation knows of the other side. One mutex in sharing.cpp guards them all.
struct Sharing {
  ~Sharing();

  cl_mem buffer = nullptr;              // once it has been published
  std::vector<cl::CommandQueue> peers;  // the queues on which others use it
  Queue* last_queue = nullptr;          // on which clarray used it
};

// Marks an allocation as shared for the rest of its life, and adds to its peers.
void share(Allocation& allocation, const cl::CommandQueue& peer);

// Lets `allocation_of` find a shared allocation whose buffer is fixed.
void publish(Allocation& allocation);

// The one allocation of a buffer that is no sub-buffer. It is made if there is none.
std::shared_ptr<Allocation> allocation_of(const cl::Buffer& buffer, uint64_t bytes, int device);

// Orders one command, which goes to `queue`, against the peers of its memory.
class Peers {
 public:
  explicit Peers(Queue& queue) : queue_(queue) {}

  void add(Allocation& allocation) {
    if (allocation.is_shared) add_shared(*allocation.sharing);
  }
  bool any() const { return !peers_.empty(); }

  void go_first() const;  // the queue waits for all that they hold
  void go_next() const;   // they wait for all that the queue holds

 private:
  void add_shared(Sharing& sharing);

  Queue& queue_;
  std::vector<cl::CommandQueue> peers_;
};

// The owners of imported memory. One may free or reuse its memory as soon as it is dropped, and may
// run an interpreter's code then. So each waits here for the work on its memory, and for a moment
// when no lock is held.
class Owners {
 public:
  // A pointer to a shared allocation, whose last copy leaves `owner` here.
  std::shared_ptr<Allocation> tie(std::shared_ptr<Allocation> allocation,
                                  std::shared_ptr<void> owner);

  // No mutex may be held.
  void drop_idle() {
    if (any_) drop_those_done();
  }

 private:
  struct Lease;
  struct Entry {
    std::shared_ptr<void> owner;
    cl::Event done;  // null if there was no work
  };

  void drop_those_done();

  std::mutex mutex_;
  std::deque<Entry> waiting_;
  std::atomic<bool> any_{false};
};

}  // namespace clarray::runtime
