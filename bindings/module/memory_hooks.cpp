// What clarray.cuda.memory_hook needs in order to see each allocation.
#include <pybind11/stl.h>

#include <tuple>
#include <utility>
#include <vector>

#include "array/memory_observer.h"
#include "clarray/error.h"
#include "clarray/fusion.h"
#include "engine/capture/recording.h"
#include "engine/command.h"
#include "module.h"
#include "runtime/allocation.h"
#include "runtime/pool.h"

namespace clarray::python {
namespace {

// The device, the size that was asked for, the block's size, and the address.
using Memory = std::tuple<int, uint64_t, uint64_t, uint64_t>;

thread_local std::vector<Memory> dropped;

Memory describe(runtime::Allocation& allocation) {
  return {allocation.device(), allocation.bytes(), allocation.block_bytes(), allocation.address()};
}

// Gives the array its buffer now, and returns the bytes that the pool got from the driver for it.
uint64_t take_buffer(const Array& array) {
  flush(array.device());
  const uint64_t before = runtime::Pool::created_by_this_thread();
  engine::submit(
      "", engine::OpaqueCommand{{array}, {}, [](runtime::Queue&, const engine::Buffers&) {}});
  return runtime::Pool::created_by_this_thread() - before;
}

// Calls a function of clarray.cuda.memory_hook, and gives the truth of its result.
template <typename... Arguments>
bool report(const char* function, const Arguments&... arguments) {
  const py::gil_scoped_acquire gil;
  return py::bool_(py::module_::import("clarray.cuda.memory_hook").attr(function)(arguments...));
}

class Observer : public MemoryObserver {
  Array admit(const Array& unheld) override {
    const Memory memory = describe(unheld.allocation());
    const bool is_seen = report("_report_request", memory);
    try {
      Array array = unheld.view(unheld.shape(), unheld.strides(), 0);
      if (is_seen) report("_report_grant", memory, take_buffer(array));
      return array;
    } catch (const OutOfMemoryError&) {
      if (is_seen) report("_report_refusal", memory);
      throw;
    }
  }

  void note_dropped(runtime::Allocation& allocation) noexcept override {
    // The pool has no part in memory that is empty or imported.
    if (allocation.block_bytes() > 0) dropped.push_back(describe(allocation));
  }
};

}  // namespace

void bind_memory_hooks(py::module_& module) {
  module.def("observe_memory", [](bool observes) {
    static Observer observer;
    engine::interrupt_recording("uses a memory hook");
    set_memory_observer(observes ? &observer : nullptr);
  });
  module.def("take_dropped_memory", [] { return std::exchange(dropped, {}); });
}

}  // namespace clarray::python
