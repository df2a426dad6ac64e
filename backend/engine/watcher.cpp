#include "engine/watcher.h"

#include <system_error>

#include "runtime/context.h"
#include "runtime/interpreter.h"

namespace clarray::engine {
namespace {

// Longer than the gaps between the ops of one expression or one layer, even on a slow host.
constexpr std::chrono::microseconds kInterval{100};

// Waking the thread costs an op about as much as a launch, so it stays up for a while.
constexpr int kIdleLooks = 32;

}  // namespace

bool Watcher::wake_thread() {
  std::call_once(registered_, [&] { runtime::stop_at_exit([this] { stop(); }); });
  const std::lock_guard lock(mutex_);
  if (is_stopping_) return false;
  try {
    if (!thread_.joinable()) thread_ = std::thread(&Watcher::watch, this);
  } catch (const std::system_error&) {
    return false;
  }
  is_awake_ = true;
  woken_.notify_one();
  return true;
}

void Watcher::watch() {
  runtime::leave_interpreter_alone();
  std::unique_lock lock(mutex_);
  for (int idle_looks = 0; !woken_.wait_for(lock, kInterval, [&] { return is_stopping_; });) {
    // The last look comes after this, so it sees any command whose `wake` found the thread awake.
    is_awake_ = idle_looks < kIdleLooks;
    lock.unlock();
    idle_looks = look_() ? 0 : idle_looks + 1;
    lock.lock();
    if (idle_looks <= kIdleLooks) continue;
    woken_.wait(lock, [&] { return is_awake_ || is_stopping_; });
    idle_looks = 0;
  }
}

void Watcher::stop() {
  std::unique_lock lock(mutex_);
  if (is_stopping_ || !thread_.joinable()) return;
  is_stopping_ = true;
  woken_.notify_one();
  lock.unlock();
  thread_.join();
  lock.lock();
  is_stopping_ = is_awake_ = false;
}

}  // namespace clarray::engine
