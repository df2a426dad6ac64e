#include "engine/arguments.h"

#include "engine/numbers.h"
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
  if (!plan.spilled) return add_bytes(numbers.size(), numbers.data());
  spill_ = buffer_holding(context, numbers);
  add_buffer(spill_.get());
}

cl::Buffer buffer_holding(const cl::Context& context, const std::string& data) {
  cl_int status = CL_SUCCESS;
  cl::Buffer buffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, data.size(),
                    const_cast<char*>(data.data()), &status);
  runtime::check(status, "clCreateBuffer");
  return buffer;
}

}  // namespace clarray::engine
