#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

namespace clarray::engine {

// What clarray_fault in kernels/prelude.cl writes. All zero while nothing is wrong.
struct FaultRecord {
  uint32_t kind, unused;
  int64_t value, extent;
};

// Where a thread is told of faults.
struct FaultInbox;
const std::shared_ptr<FaultInbox>& own_inbox();

// The threads whose kernels may have written a device's record since it was last read. The record
// does not say whose did, so each of them is told, and so is the reader, who may have the result.
// Only `empty` is thread-safe.
class Suspects {
 public:
  bool empty() const { return empty_; }
  void add(const std::shared_ptr<FaultInbox>& inbox);  // which may be null

  // Delivers the record just read, if it holds a fault, and forgets the suspects.
  void settle(const FaultRecord& fault);

 private:
  std::vector<std::shared_ptr<FaultInbox>> inboxes_;
  std::atomic<bool> empty_{true};
};

// Throws the fault that was delivered to this thread, if any, once.
void raise_delivered_fault();

}  // namespace clarray::engine
