// What clarray owes to an interpreter that calls it: its lock, its signals and its garbage.
//
// To rule out deadlock, the interpreter's lock is never taken while one of clarray's is held. So a
// `Blocking` scope opens before a mutex is locked, and `consult` is called with none locked.
#pragma once

#include <mutex>

namespace clarray::runtime {

// Each does nothing unless a binding sets it.
struct Interpreter {
  using Hook = void (*)();

  Hook release_lock = [] {};
  Hook acquire_lock = [] {};
  Hook check_signals = [] {};  // throws to interrupt a wait
  Hook collect_garbage = [] {};
};

Interpreter& interpreter();

// A scope that may take long, in which the interpreter's other threads run. Scopes nest.
class Blocking {
 public:
  Blocking();
  Blocking(const Blocking&) = delete;
  Blocking& operator=(const Blocking&) = delete;
  ~Blocking();
};

// Locks a mutex that may be held for long, and lets other threads run until it is free.
std::unique_lock<std::mutex> lock_patiently(std::mutex& mutex);

// Calls a hook under the interpreter's lock, even from within a `Blocking` scope.
void consult(Interpreter::Hook hook);

// Call this on a thread that the interpreter does not know. No hook is then called on it.
void leave_interpreter_alone();

// Returns once no thread is in a `Blocking` scope.
void wait_for_blocking_threads();

}  // namespace clarray::runtime
