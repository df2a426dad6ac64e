// Shares contexts, queues and buffers with other OpenCL code. docs/exchange.md gives the rules.
#pragma once

#include <memory>
#include <optional>

#include "clarray/array.h"

// As OpenCL's headers declare them, so that a program needs those only for its own calls.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
using cl_context = struct _cl_context*;
using cl_command_queue = struct _cl_command_queue*;
using cl_mem = struct _cl_mem*;
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace clarray {

// The device's context, and the queue of its current stream. Both last as long as the process.
cl_context opencl_context(int device = current_device());
cl_command_queue opencl_queue(int device = current_device());

// Makes a context the one that clarray has for its device, and makes that device the current one.
// Throws ValueError if it has several devices, or if clarray has used the device in another
// context.
int use_context(cl_context context);

// The same for the context of an in-order queue, which then becomes this thread's current stream.
Stream use_queue(cl_command_queue queue);

// The buffer behind an array, whose first element is `array.offset()` elements into it. It is null
// if the array is empty. To keep it for longer than the array, retain it.
//
// From now on each op on the memory is enqueued at once, after all that `queue` then holds and
// before all that it is given later. A null `queue` stands for the current stream's.
cl_mem export_buffer(const Array& array, cl_command_queue queue = nullptr);

struct BufferView {
  cl_mem buffer;
  uint64_t byte_offset;  // of the first element
  Dtype dtype;
  Dims shape;
  std::optional<Dims> strides;  // in elements; C order without them
};

enum class Copy : uint8_t { kNever, kIfNeeded, kAlways };

struct ImportOptions {
  cl_command_queue queue = nullptr;  // as for `export_buffer`
  std::shared_ptr<void> owner;       // kept until the array, its views and their work have ended
  Copy copy = Copy::kNever;
};

// An array in another's buffer, which it retains. Imports of one buffer, or of its sub-buffers, are
// views of one memory. Only a copy can come from another context, and that waits for the queue.
Array import_buffer(const BufferView& view, const ImportOptions& options = {});

}  // namespace clarray
