#include "ops/refusal.h"

#include <set>
#include <tuple>

#include "clarray/fusion.h"
#include "engine/capture/recording.h"
#include "engine/plan.h"
#include "runtime/per_device.h"
#include "runtime/status.h"

namespace clarray::ops {
namespace {

// The kernels that a device is known to run.
class Proven {
 public:
  // A body's kernel also depends on the result's dtype, and on whether its rows are whole vectors.
  using Key = std::tuple<const dialect::Body*, Dtype, bool>;

  explicit Proven(int /*device*/) {}

  bool has(const Key& key) {
    const std::lock_guard lock(mutex_);
    return keys_.count(key) > 0;
  }
  void add(const Key& key) {
    const std::lock_guard lock(mutex_);
    keys_.insert(key);
  }

 private:
  std::mutex mutex_;
  std::set<Key> keys_;
};

// The command on zeros, in arrays of the same layouts.
engine::KernelCommand on_stand_ins(std::string_view op, engine::KernelCommand command) {
  for (Operand& operand : command.operands) {
    const Array* array = operand.array();
    if (array == nullptr || array->size() == 0) continue;
    const auto [first, last] = extent_of(*array);
    const Array span({last - first + 1}, array->dtype(), array->device());
    engine::copy(op, span, 0);
    operand = span.view(array->shape(), array->strides(), array->offset() - first);
  }
  return command;
}

}  // namespace

void submit_on_trial(std::string_view op, engine::KernelCommand command) {
  const int device = device_of(command.operands);
  Proven& proven = runtime::per_device<Proven>(device);
  const Proven::Key key{command.body.get(), command.operands.back().dtype(),
                        command.grid.row % engine::kCoreVector == 0};
  if (proven.has(key)) return engine::submit(op, std::move(command));
  if (command.body->may_fault) engine::interrupt_recording("needs a new kernel");
  if (engine::is_recording()) {  // the op must hear of a refusal now, and its inputs have no values
                                 // yet
    {
      const engine::Unrecorded unrecorded;
      submit_on_trial(op, on_stand_ins(op, command));
    }
    return engine::submit(op, std::move(command));
  }
  flush(device);  // or an earlier op's failure would pass for a refusal
  command.is_untried = true;
  try {
    engine::submit(op, command);
  } catch (const CompileError& error) {
    throw Refusal(error.what());
  } catch (const DeviceError& error) {
    if (runtime::is_refused_group(error.status)) throw Refusal(error.what());
    throw;
  } catch (const OutOfMemoryError&) {
    // Drivers say the same of a kernel with too many registers. Another kernel tells them apart.
    command.for_arrays([&](size_t, const Array& array, dialect::Passing passing) {
      if (is_written(passing)) engine::copy(op, array, 0);
    });
    flush(device);
    throw Refusal("the driver lacks the resources for the kernel");
  }
  proven.add(key);
}

}  // namespace clarray::ops
