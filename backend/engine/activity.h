// Whether a device still has work to do.
#pragma once

#include <atomic>

#include "engine/tuning.h"
#include "runtime/queue.h"

namespace clarray::engine {

// A marker would tell, but it makes NVIDIA's driver slower at every launch for a while. So the
// device is asked only when an estimate says that it has a backlog, and otherwise counts as idle.
class Activity {
 public:
  explicit Activity(const Tuning& tuning) : tuning_(tuning) {}

  // Counts work that has been enqueued.
  void add(double steps);

  // For one thread, which calls `is_busy` at short intervals, and `rest` when it stops asking.
  bool is_busy(runtime::Queue& queue);
  void rest() { mark_ = {}; }

 private:
  const Tuning& tuning_;
  std::atomic<double> busy_until_{0};  // in seconds on the steady clock
  cl::Event mark_;
  double marked_until_ = 0;
};

}  // namespace clarray::engine
