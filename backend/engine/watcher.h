// A thread that looks at the window at short intervals, so that no command waits there for long.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace clarray::engine {

// It is never destroyed.
class Watcher {
 public:
  // `look` returns whether there is reason to look again.
  explicit Watcher(std::function<bool()> look) : look_(std::move(look)) {}

  // Call this after adding a command. It returns false if no thread can be started.
  bool wake() { return is_awake_ || wake_thread(); }

 private:
  bool wake_thread();
  void watch();
  void stop();

  std::function<bool()> look_;
  std::atomic<bool> is_awake_{false};
  std::mutex mutex_;
  std::condition_variable woken_;
  std::thread thread_;
  bool is_stopping_ = false;
  std::once_flag registered_;
};

}  // namespace clarray::engine
