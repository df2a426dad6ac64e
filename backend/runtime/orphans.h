#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "runtime/fork.h"

namespace clarray::runtime {

class Allocation;

// Arrays that the program has dropped, and that shelved arrays (engine/shelf.h) still hold.
class Orphans {
 public:
  using List = std::vector<std::weak_ptr<Allocation>>;

  bool any() const { return any_; }

  void add(std::weak_ptr<Allocation> orphan) {
    if (is_forked()) return;  // the lock may have been held at the fork
    const std::lock_guard lock(mutex_);
    list_.push_back(std::move(orphan));
    any_ = true;
  }

  List take() {
    const std::lock_guard lock(mutex_);
    any_ = false;
    return std::exchange(list_, {});
  }

  // Has the engine let go of them now, rather than at its next command.
  void release() const {
    if (any()) releaser();
  }
  std::function<void()> releaser;

 private:
  std::mutex mutex_;
  List list_;
  std::atomic<bool> any_{false};
};

}  // namespace clarray::runtime
