#include "engine/grid.h"

#include <fmt/format.h>

#include <map>

#include "engine/engine.h"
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

// The buffers are those of the arguments that are not null, in their order.
void set_arguments(const GridCommand& command, const Buffers& buffers,
                   const std::vector<bool>& is_null, runtime::Queue& queue, Launcher& launcher) {
  Arguments arguments(command.kernel->handle);
  auto next = buffers.begin();
  for (size_t n = 0; n < command.arguments.size(); ++n) {
    const auto& argument = command.arguments[n];
    if (std::holds_alternative<GridCommand::Buffer>(argument)) {
      arguments.add_buffer(is_null[n] ? nullptr : *next++);
    } else if (const auto* bytes = std::get_if<GridCommand::Bytes>(&argument)) {
      arguments.add_bytes(bytes->size(), bytes->data());
    } else if (const auto* local = std::get_if<GridCommand::LocalMemory>(&argument)) {
      arguments.add_local_memory(local->bytes);
    } else {
      launcher.claim_fault_record(queue, own_inbox());
      arguments.add_fault_record(launcher.fault_record.buffer.get());
    }
  }
}

std::string describe(const GridCommand& command, const std::vector<bool>& is_null) {
  std::string text = fmt::format("{} {}", fmt::ptr(command.kernel), command.axes);
  for (size_t axis = 0; axis < command.groups.size(); ++axis) {
    text += fmt::format(" {}x{}", command.groups[axis], command.threads[axis]);
  }
  for (size_t n = 0; n < command.arguments.size(); ++n) {
    const auto* bytes = std::get_if<GridCommand::Bytes>(&command.arguments[n]);
    const auto* local = std::get_if<GridCommand::LocalMemory>(&command.arguments[n]);
    text += is_null[n] ? "-" : " ";
    text += bytes != nullptr ? *bytes : local != nullptr ? std::to_string(local->bytes) : "";
  }
  return text;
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

void submit(std::string_view op, GridCommand command) {
  Engine& engine = Engine::of(command.kernel->device);
  OpaqueCommand opaque;
  opaque.reads.reserve(command.arguments.size());
  std::vector<bool> is_null(command.arguments.size());
  for (size_t n = 0; n < is_null.size(); ++n) {
    auto* buffer = std::get_if<GridCommand::Buffer>(&command.arguments[n]);
    is_null[n] = buffer != nullptr && !buffer->array;
    if (buffer == nullptr || !buffer->array) continue;
    if (buffer->is_written) opaque.writes.push_back(*buffer->array);
    opaque.reads.push_back(*std::exchange(buffer->array, std::nullopt));
  }
  opaque.steps = 1;
  for (size_t axis = 0; axis < 3; ++axis)
    opaque.steps *= static_cast<double>(command.groups[axis] * command.threads[axis]);
  const auto kept = std::make_shared<std::tuple<std::string, GridCommand, std::vector<bool>>>(
      op, std::move(command), std::move(is_null));
  opaque.enqueue = [kept, &engine](runtime::Queue& queue, const Buffers& buffers) {
    const auto& [name, launch, nulls] = *kept;
    set_arguments(launch, buffers, nulls, queue, engine.launcher());
    enqueue(name, launch, queue);
  };
  opaque.constants = [kept] { return describe(std::get<1>(*kept), std::get<2>(*kept)); };
  opaque.reads.empty() ? engine.run(op, opaque) : submit(op, opaque);
}

}  // namespace clarray::engine
