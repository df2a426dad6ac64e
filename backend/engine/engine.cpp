#include "engine/engine.h"

#include "engine/codegen.h"
#include "engine/faults.h"
#include "runtime/allocation.h"
#include "runtime/per_device.h"
#include "runtime/status.h"

namespace clarray::engine {
namespace {

using runtime::check;

void set_argument(const cl::Kernel& kernel, cl_uint index, size_t bytes, const void* value) {
  check(clSetKernelArg(kernel.get(), index, bytes, value), "clSetKernelArg");
}

template <typename T>
void set_argument(const cl::Kernel& kernel, cl_uint index, T value) {
  set_argument(kernel, index, sizeof(T), &value);  // NOLINT(bugprone-sizeof-expression)
}

// Passes a scalar as its dtype's value type.
void set_scalar(const cl::Kernel& kernel, cl_uint index, const Scalar& scalar) {
  if (scalar.dtype() == Dtype::kFloat64) return set_argument(kernel, index, scalar.to_double());
  if (is_float(scalar.dtype())) {
    return set_argument(kernel, index, static_cast<float>(scalar.to_double()));
  }
  const uint64_t bits = scalar.low_bits();
  switch (itemsize(scalar.dtype())) {
    case 1:
      return set_argument(kernel, index, static_cast<uint8_t>(bits));
    case 2:
      return set_argument(kernel, index, static_cast<uint16_t>(bits));
    case 4:
      return set_argument(kernel, index, static_cast<uint32_t>(bits));
    default:
      return set_argument(kernel, index, bits);
  }
}

template <typename Index>
void pack_numbers(const Plan& plan, const Stage& stage, std::string& bytes) {
  visit_numbers(plan, stage, [&](NumberName, int64_t value) {
    const auto index = static_cast<Index>(value);
    bytes.append(reinterpret_cast<const char*>(&index), sizeof(index));
  });
}

cl::Buffer buffer_holding(const cl::Context& context, void* data, size_t bytes) {
  cl_int status = CL_SUCCESS;
  cl::Buffer buffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, bytes, data, &status);
  check(status, "clCreateBuffer");
  return buffer;
}

}  // namespace

Engine& Engine::of(int device) {
  runtime::Context::of(device);  // throws in a forked child
  return runtime::per_device<Engine>(device);
}

Engine::Engine(int device)
    : device_(device),
      context_(runtime::Context::of(device)),
      tuning_(tuning_for(context_.info())) {}

void Engine::order_after_last_use(runtime::Block* block) const {
  const std::shared_ptr<runtime::Queue>& queue = context_.current_queue();
  if (block == nullptr || block->last_queue == queue) return;
  if (block->last_queue) queue->wait(block->last_queue->mark());
  block->last_queue = queue;
}

runtime::Block& Engine::fault_record() {
  if (fault_record_.buffer.get() == nullptr) {
    FaultRecord clear{};
    fault_record_.buffer = buffer_holding(context_.handle(), &clear, sizeof(clear));
  }
  order_after_last_use(&fault_record_);
  return fault_record_;
}

Engine::Kernel& Engine::kernel_for(const Plan& plan) {
  std::string key = plan.key();
  if (const auto found = kernels_.find(key); found != kernels_.end()) return found->second;

  const DeviceInfo& info = context_.info();
  const cl::Program& program = context_.programs().get(generate_source(plan, tuning_, info.fp64));
  cl_int status = CL_SUCCESS;
  cl::Kernel handle(program, kKernelName, &status);
  check(status, "clCreateKernel");
  size_t limit = 1;
  check(clGetKernelWorkGroupInfo(handle.get(), nullptr, CL_KERNEL_WORK_GROUP_SIZE, sizeof(limit),
                                 &limit, nullptr),
        "clGetKernelWorkGroupInfo");
  limit = std::min(limit, info.max_work_group_size);
  if (plan.is_reduction()) {
    limit = std::min<uint64_t>(limit, info.local_memory / 2 / plan.command.body->accumulator_bytes);
  }
  int64_t group_size = tuning_.group_size;
  while (group_size > 1 && static_cast<size_t>(group_size) > limit) group_size /= 2;
  return kernels_.emplace(std::move(key), Kernel{std::move(handle), group_size}).first->second;
}

void Engine::run(const KernelCommand& command) {
  const Plan plan(command, tuning_, context_.info().max_parameter_bytes);
  const std::lock_guard lock(mutex_);
  Kernel& kernel = kernel_for(plan);
  cl_uint argument = 0;
  for (const Operand& operand : command.operands) {
    if (const Array* array = operand.array()) {
      order_after_last_use(array->allocation().block());
      set_argument(kernel.handle, argument++, array->allocation().buffer());
    } else {
      set_scalar(kernel.handle, argument++, *operand.scalar());
    }
  }
  if (command.body->may_fault) {
    set_argument(kernel.handle, argument++, fault_record().buffer.get());
    may_have_faulted_ = true;
  }
  if (plan.is_reduction()) {
    launch_reduction(plan, kernel, argument);
  } else {
    launch(plan, Stage{}, kernel, argument, map_groups(plan, tuning_, kernel.group_size));
  }
  context_.current_queue()->flush();
}

void Engine::launch_reduction(const Plan& plan, Kernel& kernel, cl_uint numbers_argument) {
  const int accumulator_bytes = plan.command.body->accumulator_bytes;
  if (tuning_.cooperative) {
    set_argument(kernel.handle, numbers_argument + 3, kernel.group_size * accumulator_bytes,
                 nullptr);
  }
  std::unique_ptr<runtime::Allocation> partials;
  for (const Stage& stage : plan_stages(plan, tuning_, kernel.group_size)) {
    const std::unique_ptr<runtime::Allocation> previous = std::move(partials);
    const int64_t count = stage.splits > 1 ? plan.outer.shape.product() * stage.splits : 0;
    partials = std::make_unique<runtime::Allocation>(device_, count * accumulator_bytes);
    order_after_last_use(partials->block());
    set_argument(kernel.handle, numbers_argument + 1, previous ? previous->buffer() : nullptr);
    set_argument(kernel.handle, numbers_argument + 2, partials->buffer());
    launch(plan, stage, kernel, numbers_argument, stage.tiles * stage.splits);
  }
}

void Engine::launch(const Plan& plan, const Stage& stage, Kernel& kernel, cl_uint numbers_argument,
                    int64_t groups) {
  thread_local std::string numbers;
  numbers.clear();
  (plan.wide ? pack_numbers<int64_t> : pack_numbers<int32_t>)(plan, stage, numbers);
  cl::Buffer spill;  // the driver keeps it until the kernel has run
  if (plan.spilled) {
    spill = buffer_holding(context_.handle(), numbers.data(), numbers.size());
    set_argument(kernel.handle, numbers_argument, spill.get());
  } else {
    set_argument(kernel.handle, numbers_argument, numbers.size(), numbers.data());
  }
  const auto local = static_cast<size_t>(kernel.group_size);
  const size_t global = local * groups;
  check(clEnqueueNDRangeKernel(context_.current_queue()->handle().get(), kernel.handle.get(), 1,
                               nullptr, &global, &local, 0, nullptr, nullptr),
        "clEnqueueNDRangeKernel");
}

void Engine::run(const OpaqueCommand& command) {
  const std::lock_guard lock(mutex_);
  for (const std::vector<Array>* arrays : {&command.reads, &command.writes}) {
    for (const Array& array : *arrays) order_after_last_use(array.allocation().block());
  }
  command.enqueue(*context_.current_queue());
  context_.current_queue()->flush();
}

void Engine::raise_faults() {
  std::unique_lock lock(mutex_);
  if (!may_have_faulted_) return;
  may_have_faulted_ = false;
  const cl::CommandQueue& queue = context_.current_queue()->handle();
  FaultRecord fault{};
  cl::Event read;
  check(queue.enqueueReadBuffer(fault_record().buffer, CL_FALSE, 0, sizeof(fault), &fault, nullptr,
                                &read),
        "clEnqueueReadBuffer");
  lock.unlock();
  runtime::wait_for(read);
  if (fault.kind == 0) return;
  lock.lock();
  const FaultRecord clear{};
  check(queue.enqueueWriteBuffer(fault_record().buffer, CL_TRUE, 0, sizeof(clear), &clear),
        "clEnqueueWriteBuffer");
  throw_fault(fault);
}

}  // namespace clarray::engine
