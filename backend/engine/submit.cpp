// Checks each command, and makes it safe to run, before any of it reaches the device.
#include "engine/command.h"
#include "engine/engine.h"
#include "runtime/fail.h"

namespace clarray::engine {
namespace {

void check_device(std::string_view op, const Array& array, int device) {
  if (array.device() == device) return;
  fail<ValueError>("{}: the arrays are on different devices, {} ({}) and {} ({})", op, device,
                   devices()[device].name, array.device(), devices()[array.device()].name);
}

void check_writeable(std::string_view op, const Array& array) {
  bool repeats = false;
  for (int axis = 0; axis < array.ndim(); ++axis) {
    repeats = repeats || (array.shape()[axis] > 1 && array.strides()[axis] == 0);
  }
  if (array.is_writeable() && !repeats) return;
  fail<ValueError>("{}: the output, of shape {}, is a read-only or broadcast view; copy it first",
                   op, to_string(array.shape()));
}

// Whether each work-item reads only the element that it then writes.
bool is_in_place(const KernelCommand& command, size_t input, size_t output) {
  const std::vector<dialect::Parameter>& parameters = command.body->parameters;
  if (command.reduced || is_raw(parameters[input].passing) || is_raw(parameters[output].passing)) {
    return false;
  }
  return is_same_view(*command.operands[input].array(), *command.operands[output].array(),
                      command.shape, command.shape);
}

// A copy that repeats the elements of a broadcast view instead of storing them again.
Array snapshot(const Array& array, bool raw) {
  Dims distinct = array.shape();
  for (int axis = 0; axis < array.ndim() && !raw; ++axis) {
    if (array.strides()[axis] == 0) distinct[axis] = 1;
  }
  return copy_as(array.view(distinct, array.strides(), array.offset()), array.dtype());
}

// Swaps each input that an output could overwrite too early for a copy.
void separate_inputs(KernelCommand& command) {
  const std::vector<dialect::Parameter>& parameters = command.body->parameters;
  for (size_t output = 0; output < parameters.size(); ++output) {
    if (!is_written(parameters[output].passing)) continue;
    for (size_t input = 0; input < parameters.size(); ++input) {
      const Array* array = command.operands[input].array();
      if (array == nullptr || is_written(parameters[input].passing)) continue;
      if (may_overlap(*array, *command.operands[output].array()) &&
          !is_in_place(command, input, output)) {
        command.operands[input] = snapshot(*array, is_raw(parameters[input].passing));
      }
    }
  }
}

// Only a truth value can be read from a complex number with nothing lost.
void check_complex(std::string_view op, const dialect::Body& body,
                   const dialect::Parameter& parameter, Dtype given) {
  if (is_complex(parameter.dtype)) {
    if (body.takes_complex) return;
    fail<TypeError>("{} does not take {}; use the real and imaginary parts", op,
                    name_of(parameter.dtype));
  }
  if (!is_read(parameter.passing) || parameter.dtype == Dtype::kBool) return;
  fail<TypeError>("{} needs {} here, not {}; use the real and imaginary parts", op,
                  name_of(parameter.dtype), name_of(given));
}

bool has_work(const KernelCommand& command) {
  return without(command.shape, command.reduced.value_or(AxisSet())).product() > 0;
}

}  // namespace

const Tuning& tuning_of(int device) { return Engine::of(device).tuning(); }

void check_precision(std::string_view op, Dtype dtype, int device) {
  if ((dtype != Dtype::kFloat64 && dtype != Dtype::kComplex128) || devices()[device].fp64) return;
  fail<TypeError>(
      "{}: {} has no float64 arithmetic; use {}, or choose another device with CLARRAY_DEVICE", op,
      devices()[device].name, is_complex(dtype) ? "complex64" : "float32");
}

void submit(std::string_view op, KernelCommand command) {
  const int device = device_of(command.operands);
  for (size_t n = 0; n < command.operands.size(); ++n) {
    const dialect::Parameter& parameter = command.body->parameters[n];
    if (const Dtype given = command.operands[n].dtype();
        is_complex(std::max(parameter.dtype, given))) {
      check_complex(op, *command.body, parameter, given);
    }
    check_precision(op, parameter.dtype, device);
    if (const Array* array = command.operands[n].array()) {
      check_device(op, *array, device);
      check_precision(op, array->dtype(), device);
      if (is_written(parameter.passing)) check_writeable(op, *array);
    } else {
      command.operands[n] = command.operands[n].scalar()->to(parameter.dtype);
    }
  }
  if (!has_work(command)) return;
  Engine& engine = Engine::of(device);
  if (const size_t most = most_operands(engine.tuning()); command.operands.size() > most) {
    fail<ValueError>("a kernel with {} arguments is more than this device takes, which is {}",
                     command.operands.size(), most);
  }
  separate_inputs(command);
  engine.run(op, std::move(command));
}

void submit(std::string_view op, const OpaqueCommand& command) {
  const int device = (command.reads.empty() ? command.writes : command.reads).front().device();
  for (const Array& array : command.reads) check_device(op, array, device);
  for (const Array& array : command.writes) {
    check_device(op, array, device);
    check_writeable(op, array);
  }
  Engine::of(device).run(op, command);
}

}  // namespace clarray::engine
