#include "runtime/interpreter.h"

#include <atomic>
#include <chrono>
#include <thread>
#include <utility>

namespace clarray::runtime {
namespace {

thread_local int open_scopes = 0;
thread_local bool is_own_thread = false;
std::atomic<int> blocking_threads{0};

void start_blocking() {
  ++blocking_threads;
  interpreter().release_lock();
}

void stop_blocking() {
  --blocking_threads;  // first, since an interpreter that is exiting never gives its lock back
  interpreter().acquire_lock();
}

// Closes this thread's scopes for a while.
class Pause {
 public:
  Pause() {
    if (scopes_ > 0) stop_blocking();
  }
  Pause(const Pause&) = delete;
  Pause& operator=(const Pause&) = delete;
  ~Pause() {
    if (scopes_ > 0) start_blocking();
    open_scopes = scopes_;
  }

 private:
  int scopes_ = std::exchange(open_scopes, 0);
};

}  // namespace

Interpreter& interpreter() {
  static Interpreter hooks;
  return hooks;
}

Blocking::Blocking() {
  if (open_scopes++ == 0) start_blocking();
}

Blocking::~Blocking() {
  if (--open_scopes == 0) stop_blocking();
}

std::unique_lock<std::mutex> lock_patiently(std::mutex& mutex) {
  while (!mutex.try_lock()) {
    const Blocking blocking;
    const std::lock_guard until_free(mutex);
  }
  return {mutex, std::adopt_lock};
}

void leave_interpreter_alone() {
  is_own_thread = true;
  open_scopes = 1;
}

void consult(Interpreter::Hook hook) {
  if (is_own_thread) return;
  const Pause pause;
  hook();
}

void wait_for_blocking_threads() {
  while (blocking_threads > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

}  // namespace clarray::runtime
