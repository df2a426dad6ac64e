#include "engine/engine.h"

#include "engine/arguments.h"
#include "engine/codegen.h"
#include "engine/faults.h"
#include "runtime/events.h"
#include "runtime/fail.h"
#include "runtime/fork.h"
#include "runtime/interpreter.h"
#include "runtime/per_device.h"
#include "runtime/status.h"

namespace clarray::engine {

using runtime::check;

Engine& Engine::of(int device) {
  runtime::refuse_if_forked();
  return runtime::per_device<Engine>(device);
}

Engine::Engine(int device)
    : device_(device),
      context_(runtime::Context::of(device)),
      tuning_(tuning_for(context_.info())) {
  fault_record_.buffer = buffer_holding(context_.handle(), std::string(sizeof(FaultRecord), '\0'));
}

cl_mem Engine::claim(runtime::Block* block) const {
  if (block == nullptr) return nullptr;
  if (block->map_count > 0) {
    fail<ValueError>(
        "an array is mapped to the host, so the device cannot use it or its views; delete what "
        "map_to_host returned first");
  }
  if (block->mapped != nullptr) check(block->unmap(), "clEnqueueUnmapMemObject");
  runtime::Queue* queue = context_.current_queue().get();
  if (block->last_queue != queue) {
    if (block->last_queue != nullptr) queue->wait(block->last_queue->mark());
    block->last_queue = queue;
  }
  return block->buffer.get();
}

void Engine::wait_for_room(double steps) {
  std::unique_lock lock = runtime::lock_patiently(mutex_);
  const cl::Event backlog = context_.current_queue()->admit(steps / tuning_.steps_per_launch);
  lock.unlock();
  if (backlog.get() != nullptr) runtime::wait_for(backlog);
}

// Most drivers find memory for a buffer at its first use, and report a lack of it only then. Some
// call that CL_OUT_OF_RESOURCES. That is also how a dead device answers, but then the wait fails.
template <typename Enqueue>
void Engine::enqueue_with_retry(const Enqueue& enqueue) {
  for (const bool is_last : {false, true}) {
    std::string failure;
    try {
      const std::unique_lock lock = runtime::lock_patiently(mutex_);
      return enqueue();
    } catch (const OutOfMemoryError& error) {
      failure = error.what();
    } catch (const DeviceError& error) {
      if (error.status != CL_OUT_OF_RESOURCES) throw;
      failure = error.what();
    }
    if (is_last) context_.pool().fail_for_room(failure.substr(0, failure.find(':')));
    context_.reclaim_memory();
  }
}

Engine::Kernel& Engine::kernel_for(const Plan& plan) {
  std::string key = plan.key();
  std::unique_lock lock = runtime::lock_patiently(mutex_);
  if (const auto found = kernels_.find(key); found != kernels_.end()) return found->second;
  lock.unlock();

  const DeviceInfo& info = context_.info();
  const cl::Program& program = context_.programs().get(generate_source(plan, tuning_, info.fp64));
  cl_int status = CL_SUCCESS;
  cl::Kernel handle(program, kKernelName, &status);
  check(status, "clCreateKernel");
  size_t limit = 1;
  check(clGetKernelWorkGroupInfo(handle.get(), runtime::device_handle(info),
                                 CL_KERNEL_WORK_GROUP_SIZE, sizeof(limit), &limit, nullptr),
        "clGetKernelWorkGroupInfo");
  limit = std::min({limit, info.max_work_group_size, info.max_work_item_sizes[0]});
  if (plan.is_reduction()) {
    limit = std::min<uint64_t>(limit, info.local_memory / 2 / plan.command.body->accumulator_bytes);
  }
  int64_t group_size = tuning_.group_size;
  while (group_size > 1 && static_cast<size_t>(group_size) > limit) group_size /= 2;

  lock = runtime::lock_patiently(mutex_);
  const auto [entry, is_new] = kernels_.try_emplace(std::move(key));
  if (is_new) {
    entry->second.handle = std::move(handle);
    entry->second.group_size = group_size;
  }
  return entry->second;
}

void Engine::run(const KernelCommand& command) {
  const Plan plan(command, tuning_, context_.info().max_parameter_bytes);
  Kernel& kernel = kernel_for(plan);
  // A driver may refuse a size that it reported. If the kernel has never run, nothing is half done.
  for (int64_t group_size = kernel.group_size;; kernel.group_size = group_size /= 2) {
    try {
      return run_passes(plan, kernel, group_size);
    } catch (const DeviceError& error) {
      if (!runtime::is_refused_group(error.status) || kernel.has_run || group_size == 1) throw;
    }
  }
}

void Engine::run_passes(const Plan& plan, Kernel& kernel, int64_t group_size) {
  if (!plan.is_reduction()) {
    const int64_t groups = map_groups(plan, tuning_, group_size);
    return run_in_pieces(plan, kernel, {Stage{}, group_size, groups}, estimate_steps(plan));
  }
  std::unique_ptr<runtime::Allocation> partials;
  for (const Stage& stage : plan_stages(plan, tuning_, group_size)) {
    const std::unique_ptr<runtime::Allocation> previous = std::move(partials);
    const int64_t count = stage.splits > 1 ? plan.outer.shape.product() * stage.splits : 0;
    partials = std::make_unique<runtime::Allocation>(device_,
                                                     count * plan.command.body->accumulator_bytes);
    const int64_t groups = reduce_groups(stage, tuning_, group_size);
    run_in_pieces(plan, kernel, {stage, group_size, groups, previous.get(), partials.get()},
                  previous ? 0 : estimate_steps(plan));
  }
}

// Each launch is short, so that a display's watchdog does not kill it.
void Engine::run_in_pieces(const Plan& plan, Kernel& kernel, Pass pass, double steps) {
  const int64_t groups = pass.groups;
  const int64_t piece = groups_per_launch(plan, tuning_, groups, pass.group_size, steps);
  const int64_t pieces = ceil_divide(groups, piece);
  // An elementwise command may work in place, so an interrupt must not come between its pieces.
  if (!plan.is_reduction()) wait_for_room(steps);
  for (int64_t first = 0; first < groups; first += piece) {
    if (plan.is_reduction()) wait_for_room(steps / static_cast<double>(pieces));
    pass.stage.first_group = first;
    pass.groups = std::min(piece, groups - first);
    enqueue_with_retry([&] { launch(plan, kernel, pass); });
    context_.current_queue()->flush();  // or a driver may hold the work back while the device idles
  }
}

void Engine::launch(const Plan& plan, Kernel& kernel, const Pass& pass) {
  const dialect::Body& body = *plan.command.body;
  Arguments arguments(kernel.handle);
  for (const Operand& operand : plan.command.operands) {
    if (const Array* array = operand.array()) {
      arguments.add_buffer(claim(array->allocation().block()));
    } else {
      arguments.add_scalar(*operand.scalar());
    }
  }
  if (body.may_fault) {
    arguments.add_buffer(claim(&fault_record_));
    suspects_.add_this_thread();
  }
  arguments.add_numbers(plan, pass.stage, context_.handle());
  if (plan.is_reduction()) {
    arguments.add_buffer(claim(pass.partials_in != nullptr ? pass.partials_in->block() : nullptr));
    arguments.add_buffer(claim(pass.partials_out->block()));
    if (tuning_.cooperative) arguments.add_local_memory(pass.group_size * body.accumulator_bytes);
  }
  const auto local = static_cast<size_t>(pass.group_size);
  const size_t global = local * pass.groups;
  check(clEnqueueNDRangeKernel(context_.current_queue()->handle().get(), kernel.handle.get(), 1,
                               nullptr, &global, &local, 0, nullptr, nullptr),
        "clEnqueueNDRangeKernel");
  kernel.has_run = true;
}

void Engine::run(const OpaqueCommand& command) {
  wait_for_room(command.steps);
  enqueue_with_retry([&] {
    for (const std::vector<Array>* arrays : {&command.reads, &command.writes}) {
      for (const Array& array : *arrays) claim(array.allocation().block());
    }
    command.enqueue(*context_.current_queue());
  });
  context_.current_queue()->flush();
}

void Engine::raise_faults() {
  if (!suspects_.empty()) collect_fault();
  raise_delivered_fault();
}

void Engine::collect_fault() {
  // The read cannot be interrupted, so a kernel on another stream is waited for first.
  std::unique_lock lock = runtime::lock_patiently(mutex_);
  runtime::Queue& queue = *context_.current_queue();
  const cl::Event done =
      fault_record_.last_queue != &queue ? fault_record_.last_queue->mark() : cl::Event();
  lock.unlock();
  if (done.get() != nullptr) runtime::wait_for(done);

  const runtime::Blocking blocking;
  const std::lock_guard reading(mutex_);
  FaultRecord fault{};
  claim(&fault_record_);
  const cl::CommandQueue& handle = fault_record_.last_queue->handle();
  check(handle.enqueueReadBuffer(fault_record_.buffer, CL_TRUE, 0, sizeof(fault), &fault),
        "clEnqueueReadBuffer");
  if (fault.kind != 0) {
    const std::vector<char> clear(sizeof(fault));  // some drivers can write only from the heap
    check(handle.enqueueWriteBuffer(fault_record_.buffer, CL_TRUE, 0, clear.size(), clear.data()),
          "clEnqueueWriteBuffer");
  }
  suspects_.settle(fault);
}

std::byte* Engine::map(runtime::Block& block) {
  const runtime::Blocking blocking;
  std::byte* data = nullptr;
  enqueue_with_retry([&] {
    if (block.map_count == 0) {
      claim(&block);
      block.mapped =
          context_.current_queue()->map(block.buffer, CL_MAP_READ | CL_MAP_WRITE, 0, block.bytes);
    }
    ++block.map_count;
    data = block.mapped;
  });
  return data;
}

void Engine::unmap(runtime::Block& block) noexcept {
  const std::unique_lock lock = runtime::lock_patiently(mutex_);
  if (--block.map_count == 0) block.unmap();  // the next use reports a failure
}

}  // namespace clarray::engine
