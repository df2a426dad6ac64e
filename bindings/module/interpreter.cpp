// Lets Python's other threads, signal handlers and garbage collector run while clarray waits.
#include "runtime/interpreter.h"

#include <chrono>
#include <thread>
#include <utility>

#include "clarray/device.h"
#include "module.h"

namespace clarray::python {
namespace {

thread_local PyThreadState* waiting_thread = nullptr;

// Python before 3.14 ends a daemon thread that asks for the GIL during exit by unwinding its stack,
// which aborts the process at the first destructor. This stops the thread instead, as 3.14 does.
struct ParkIfUnwound {
  bool unwound = true;

  ~ParkIfUnwound() {
    while (unwound) std::this_thread::sleep_for(std::chrono::hours(1));
  }
};

void acquire_gil() {
  ParkIfUnwound guard;
  PyEval_RestoreThread(std::exchange(waiting_thread, nullptr));
  guard.unwound = false;
}

}  // namespace

// Every call into the library holds the GIL, and so does every call of these hooks but the second.
void bind_interpreter() {
  runtime::Interpreter& hooks = runtime::interpreter();
  hooks.release_lock = [] { waiting_thread = PyEval_SaveThread(); };
  hooks.acquire_lock = acquire_gil;
  hooks.check_signals = [] {
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  };
  hooks.collect_garbage = [] { py::module_::import("gc").attr("collect")(); };

  // After Python's last thread has stopped, and while every part of the driver is still loaded.
  Py_AtExit(drain_devices);
}

}  // namespace clarray::python
