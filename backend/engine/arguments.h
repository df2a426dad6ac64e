#pragma once

#include <CL/opencl.hpp>

#include "engine/stages.h"

namespace clarray::engine {

// Sets a kernel's arguments, one after another.
class Arguments {
 public:
  explicit Arguments(const cl::Kernel& kernel) : kernel_(kernel.get()) {}

  void add_buffer(cl_mem buffer) { add(buffer); }
  void add_local_memory(size_t bytes) { add_bytes(bytes, nullptr); }

  // Those that are skipped keep their values.
  cl_uint count() const { return count_; }
  void skip_to(cl_uint index) { count_ = index; }

  // As its dtype's value type.
  void add_scalar(const Scalar& scalar);

  // Those of `visit_numbers`. If they spill into a buffer, launch while this object lives.
  void add_numbers(const Plan& plan, const Stage& stage, const cl::Context& context);

  void add_bytes(size_t bytes, const void* value);

 private:
  template <typename T>
  void add(T value) {
    add_bytes(sizeof(T), &value);
  }

  cl_kernel kernel_;
  cl_uint count_ = 0;
  cl::Buffer spill_;
};

// A buffer that starts as a copy of `data`.
cl::Buffer buffer_holding(const cl::Context& context, const std::string& data);

}  // namespace clarray::engine
