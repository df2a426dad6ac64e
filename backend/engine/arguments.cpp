#include "engine/arguments.h"

#include "engine/numbers.h"
#include "engine/placement.h"
#include "runtime/status.h"

namespace clarray::engine {
namespace {

template <typename Index>
void pack_numbers(const Plan& plan, const Stage& stage, std::string& bytes) {
  visit_numbers(plan, stage, [&](NumberName, int64_t value) {
    const auto index = static_cast<Index>(value);
    bytes.append(reinterpret_cast<const char*>(&index), sizeof(index));
  });
}

}  // namespace

void Arguments::add_bytes(size_t bytes, const void* value) {
  runtime::check(clSetKernelArg(kernel_, count_++, bytes, value), "clSetKernelArg");
  if (log_ == nullptr) return;
  const auto* start = static_cast<const char*>(value);
  log_->values.push_back(
      {ArgumentLog::kPlain, {start, start + (value != nullptr ? bytes : 0)}, bytes});
}

void Arguments::add_memory(runtime::Allocation& allocation, runtime::Queue& queue) {
  add_buffer(claim(allocation, queue));
  if (log_ == nullptr) return;
  log_->values.back().bytes.assign(sizeof(cl_mem), '\0');
  log_->buffers.push_back({count_ - 1, &allocation});
}

void Arguments::add_fault_record(cl_mem buffer) {
  add_buffer(buffer);
  if (log_ == nullptr) return;
  log_->values.back().kind = ArgumentLog::kFaultRecord;
  log_->may_fault = true;
}

// The numbers have an offset for each of the arrays just added, in the same order.
void Arguments::log_offsets(const Plan& plan, const Stage& stage) {
  size_t position = 0;
  visit_numbers(plan, stage, [&](NumberName name, int64_t) {
    if (std::string_view(name.label) == "offset" && located_buffers_ < log_->buffers.size()) {
      const int item_bytes = itemsize(plan.command->operands[name.first].dtype());
      log_->buffers[located_buffers_++].offset = {count_, position, plan.wide, item_bytes};
    }
    position += plan.wide ? sizeof(int64_t) : sizeof(int32_t);
  });
}

void Arguments::add_scalar(const Scalar& scalar) {
  if (scalar.dtype() == Dtype::kFloat64) return add(scalar.to_double());
  if (is_float(scalar.dtype())) return add(static_cast<float>(scalar.to_double()));
  if (scalar.dtype() == Dtype::kComplex128)
    return add(std::array{scalar.to_double(), scalar.imag()});
  if (scalar.dtype() == Dtype::kComplex64) {
    return add(
        std::array{static_cast<float>(scalar.to_double()), static_cast<float>(scalar.imag())});
  }
  const uint64_t bits = scalar.low_bits();
  switch (itemsize(scalar.dtype())) {
    case 1:
      return add(static_cast<uint8_t>(bits));
    case 2:
      return add(static_cast<uint16_t>(bits));
    case 4:
      return add(static_cast<uint32_t>(bits));
    default:
      return add(bits);
  }
}

void Arguments::add_numbers(const Plan& plan, const Stage& stage, const cl::Context& context) {
  thread_local std::string numbers;
  numbers.clear();
  (plan.wide ? pack_numbers<int64_t> : pack_numbers<int32_t>)(plan, stage, numbers);
  if (log_ != nullptr) log_offsets(plan, stage);
  if (!plan.spilled) return add_bytes(numbers.size(), numbers.data());
  spill_ = buffer_holding(context, numbers);
  add_buffer(spill_.get());
  if (log_ != nullptr) log_->values.back() = {ArgumentLog::kSpilled, numbers, 0};
}

cl::Buffer buffer_holding(const cl::Context& context, const std::string& data) {
  cl_int status = CL_SUCCESS;
  cl::Buffer buffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, data.size(),
                    const_cast<char*>(data.data()), &status);
  runtime::check(status, "clCreateBuffer");
  return buffer;
}

}  // namespace clarray::engine
