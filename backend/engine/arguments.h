#pragma once

#include <CL/opencl.hpp>

#include "engine/stages.h"
#include "runtime/allocation.h"

namespace clarray::engine {

// All the arguments of a launch, from which another kernel can be given the same.
struct ArgumentLog {
  enum Kind : uint8_t { kPlain, kFaultRecord, kSpilled };

  struct Value {
    Kind kind;
    std::string bytes;  // empty for local memory
    size_t size;
  };

  // The number in a value that says where an array starts in its buffer.
  struct Offset {
    cl_uint index;
    size_t position;
    bool is_wide;
    int itemsize;
  };

  // Its value is a null buffer.
  struct Buffer {
    cl_uint index;
    runtime::Allocation* allocation;
    std::optional<Offset> offset;
  };

  std::vector<Value> values;
  std::vector<Buffer> buffers;
  bool may_fault = false;
};

// Sets a kernel's arguments, one after another. With a log, none may be skipped.
class Arguments {
 public:
  explicit Arguments(const cl::Kernel& kernel, ArgumentLog* log = nullptr)
      : kernel_(kernel.get()), log_(log) {}

  void add_buffer(cl_mem buffer) { add(buffer); }
  void add_memory(runtime::Allocation& allocation, runtime::Queue& queue);  // which it claims
  void add_fault_record(cl_mem buffer);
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

  void log_offsets(const Plan& plan, const Stage& stage);

  cl_kernel kernel_;
  ArgumentLog* log_;
  size_t located_buffers_ = 0;  // in the log
  cl_uint count_ = 0;
  cl::Buffer spill_;
};

// A buffer that starts as a copy of `data`.
cl::Buffer buffer_holding(const cl::Context& context, const std::string& data);

}  // namespace clarray::engine
