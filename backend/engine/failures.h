// How the engine tells failures apart, and marks the arrays that they leave without a value.
#pragma once

#include <exception>
#include <string>

#include "clarray/array.h"
#include "runtime/pool.h"

namespace clarray::engine {

struct Failure {
  // The Error that is being handled.
  static Failure current();

  // Throws it again; as OutOfMemoryError, with the pool's sizes, if it is a lack of memory.
  [[noreturn]] void report(runtime::Pool& pool) const;

  std::exception_ptr exception;
  std::string message;

  // Most drivers find memory for a buffer at its first use, and report a lack of it only then. Some
  // call that CL_OUT_OF_RESOURCES. That is also how a dead device answers, but then the wait fails.
  bool lacks_memory = false;
  bool is_refusal = false;  // of a kernel's source or of its work-groups
  bool is_compile_error = false;
};

void spoil(runtime::Allocation& allocation, const std::string& reason);

// Throws DeviceError if a command that was to write the array's memory never ran.
void refuse_if_spoiled(const runtime::Allocation& allocation);

// Call this once a write to the array is enqueued. If it is all of its memory, that is valid again.
void note_written(const Array& array);

}  // namespace clarray::engine
