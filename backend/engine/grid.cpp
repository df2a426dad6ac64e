#include "engine/grid.h"

#include <map>

#include "engine/engine.h"
#include "engine/placement.h"
#include "runtime/discovery.h"
#include "runtime/fail.h"
#include "runtime/per_device.h"
#include "runtime/status.h"

namespace clarray::engine {
namespace {

using runtime::check;

struct GridKernels {
  explicit GridKernels(int /*device*/) {}

  std::mutex mutex;
  std::map<std::pair<const cl::Program*, std::string>, GridKernel> kernels;
};

template <typename T>
T ask(const GridKernel& kernel, cl_kernel_work_group_info what) {
  T value = 0;
  check(clGetKernelWorkGroupInfo(kernel.handle.get(),
                                 runtime::device_handle(devices()[kernel.device]), what,
                                 sizeof(value), &value, nullptr),
        "clGetKernelWorkGroupInfo");
  return value;
}

void set_arguments(const GridCommand& command, runtime::Queue& queue, Launcher& launcher) {
  Arguments arguments(command.kernel->handle);
  for (const auto& argument : command.arguments) {
    if (const auto* buffer = std::get_if<GridCommand::Buffer>(&argument)) {
      arguments.add_buffer(buffer->array ? claim(buffer->array->allocation(), queue) : nullptr);
    } else if (const auto* bytes = std::get_if<GridCommand::Bytes>(&argument)) {
      arguments.add_bytes(bytes->size(), bytes->data());
    } else if (const auto* local = std::get_if<GridCommand::LocalMemory>(&argument)) {
      arguments.add_local_memory(local->bytes);
    } else {
      arguments.add_buffer(claim(&launcher.fault_record, queue));
      launcher.suspects.add(own_inbox());
    }
  }
}

void enqueue(std::string_view op, const GridCommand& command, runtime::Queue& queue) {
  const GridKernel& kernel = *command.kernel;
  const std::array<size_t, 3>& threads = command.threads;
  std::array<size_t, 3> items{};
  for (size_t axis = 0; axis < items.size(); ++axis)
    items[axis] = command.groups[axis] * threads[axis];
  const cl_int status =
      clEnqueueNDRangeKernel(queue.handle().get(), kernel.handle.get(), command.axes, nullptr,
                             items.data(), threads.data(), 0, nullptr, nullptr);
  const bool is_large = threads[0] * threads[1] * threads[2] > kernel.most_threads;
  if (runtime::is_refused_group(status) || (status == CL_OUT_OF_RESOURCES && is_large)) {
    fail<ValueError>("{}: {} refuses a block of {} x {} x {} threads for this kernel; {}", op,
                     devices()[kernel.device].name, threads[0], threads[1], threads[2],
                     is_large ? fmt::format("use at most {}", kernel.most_threads)
                              : "use a smaller one, or the size that the kernel requires");
  }
  check(status, "clEnqueueNDRangeKernel");
}

}  // namespace

const GridKernel& build_grid_kernel(std::string_view op, int device, const std::string& source,
                                    const std::string& entry) {
  print_if_asked(std::string(op), source);
  const cl::Program& program = runtime::Context::of(device).programs().get(source);
  GridKernels& cache = runtime::per_device<GridKernels>(device);
  const std::lock_guard lock(cache.mutex);
  if (const auto found = cache.kernels.find({&program, entry}); found != cache.kernels.end())
    return found->second;
  cl_int status = CL_SUCCESS;
  GridKernel kernel{cl::Kernel(program, entry.c_str(), &status), device};
  check(status, "clCreateKernel");
  kernel.most_threads = ask<size_t>(kernel, CL_KERNEL_WORK_GROUP_SIZE);
  kernel.local_bytes = ask<cl_ulong>(kernel, CL_KERNEL_LOCAL_MEM_SIZE);
  kernel.private_bytes = ask<cl_ulong>(kernel, CL_KERNEL_PRIVATE_MEM_SIZE);
  return cache.kernels.try_emplace({&program, entry}, std::move(kernel)).first->second;
}

void submit(std::string_view op, const GridCommand& command) {
  Engine& engine = Engine::of(command.kernel->device);
  OpaqueCommand opaque;
  opaque.reads.reserve(command.arguments.size());
  for (const auto& argument : command.arguments) {
    const auto* buffer = std::get_if<GridCommand::Buffer>(&argument);
    if (!buffer || !buffer->array) continue;
    opaque.reads.push_back(*buffer->array);
    if (buffer->is_written) opaque.writes.push_back(*buffer->array);
  }
  opaque.steps = 1;
  for (size_t axis = 0; axis < 3; ++axis)
    opaque.steps *= static_cast<double>(command.groups[axis] * command.threads[axis]);
  // The engine's lock is held again by the time that the launcher is used.
  Launcher* launcher = engine.with_launcher([](Launcher& own) { return &own; });
  opaque.enqueue = [&](runtime::Queue& queue) {
    set_arguments(command, queue, *launcher);
    enqueue(op, command, queue);
  };
  opaque.reads.empty() ? engine.run(op, opaque) : submit(op, opaque);
}

}  // namespace clarray::engine
