// Decides, at each of the watcher's looks, which commands have waited long enough.
#pragma once

#include <atomic>

#include "engine/tuning.h"
#include "engine/window.h"
#include "runtime/queue.h"

namespace clarray::engine {

class Lookout {
 public:
  struct Verdict {
    uint64_t due;    // the last command to launch; 0 for none
    bool is_active;  // commands wait or have just come
    bool may_compile = false;
  };

  explicit Lookout(const Tuning& tuning) : tuning_(tuning) {}

  // Counts work that has been enqueued. It needs the engine's lock.
  void add_work(double steps);

  // For the watcher alone.
  Verdict look(Window& window);

 private:
  bool is_busy(runtime::Queue& queue);

  const Tuning& tuning_;
  uint64_t last_seen_ = 0, oldest_ = 0;
  uint64_t quiet_looks_ = 0, looks_at_oldest_ = 0;
  std::atomic<double> busy_until_{0};  // an estimate, in seconds on the steady clock
  cl::Event mark_;
  double marked_until_ = 0;
};

}  // namespace clarray::engine
