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

// Makes a call in which Python may end the thread.
template <typename Call>
auto parking_if_ended(Call call) {
  struct Guard {
    bool returned = false;
    ~Guard() {
      if (!returned) park_thread();
    }
  } guard;
  const auto result = call();
  guard.returned = true;
  return result;
}

void acquire_gil() {
  parking_if_ended([] {
    PyEval_RestoreThread(std::exchange(waiting_thread, nullptr));
    return 0;
  });
}

}  // namespace

void park_thread() {
  while (true) std::this_thread::sleep_for(std::chrono::hours(1));
}

// Every call into the library holds the GIL, and so does every call of these hooks but the second.
void bind_interpreter() {
  runtime::Interpreter& hooks = runtime::interpreter();
  hooks.release_lock = [] { waiting_thread = PyEval_SaveThread(); };
  hooks.acquire_lock = acquire_gil;
  hooks.check_signals = [] {
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  };
  hooks.collect_garbage = [] {
    const py::object collect = py::module_::import("gc").attr("collect");
    PyObject* count = parking_if_ended([&] { return PyObject_CallNoArgs(collect.ptr()); });
    if (!py::reinterpret_steal<py::object>(count)) throw py::error_already_set();
  };

  // After Python's last thread has stopped, and while every part of the driver is still loaded.
  Py_AtExit(drain_devices);
}

}  // namespace clarray::python
