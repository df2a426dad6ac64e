// Contexts, queues and buffers that other OpenCL code uses too.
#include <algorithm>

#include "clarray/opencl.h"
#include "clarray/transfer.h"
#include "engine/capture/recording.h"
#include "engine/engine.h"
#include "runtime/discovery.h"
#include "runtime/events.h"
#include "runtime/fail.h"
#include "runtime/fork.h"
#include "runtime/status.h"

namespace clarray {
namespace {

using runtime::check;
using runtime::Context;

constexpr cl_mem_flags kHostLimits =
    CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY;

// Of OpenCL's widest vector. Kernels take every buffer to start at a multiple of it.
constexpr uintptr_t kAlignment = 128;

// Takes a new reference to a caller's object.
template <typename Wrapper, typename Handle>
Wrapper retained(Handle handle, std::string_view kind) {
  runtime::refuse_if_forked();
  if (handle == nullptr) fail<ValueError>("the OpenCL {} is null", kind);
  return Wrapper(handle, true);
}

template <typename T, typename Wrapper>
T info_of(const Wrapper& object, cl_uint what) {
  T value{};
  check(object.getInfo(what, &value), "a query of another library's OpenCL object");
  return value;
}

std::vector<cl::Device> devices_of(const cl::Context& context) {
  return info_of<std::vector<cl::Device>>(context, CL_CONTEXT_DEVICES);
}

std::optional<int> find_device(const cl::Device& handle) {
  for (size_t id = 0; id < devices().size(); ++id) {
    if (runtime::device_handle(devices()[id]) == handle.get()) return static_cast<int>(id);
  }
  return std::nullopt;
}

// The caller's queue, which must be in the buffer's context.
cl::CommandQueue queue_in(const cl::Context& context, cl_command_queue handle) {
  auto queue = retained<cl::CommandQueue>(handle, "queue");
  if (info_of<cl::Context>(queue, CL_QUEUE_CONTEXT) == context) return queue;
  fail<ValueError>(
      "the queue and the memory are in different OpenCL contexts; make the queue in clarray's "
      "context, or call use_context before making any array");
}

cl::CommandQueue peer_for(Context& context, cl_command_queue queue) {
  return queue != nullptr ? queue_in(context.handle(), queue) : context.current_queue()->plain();
}

// A view of another's buffer that is not empty, once it is known to lie within it.
struct Source {
  Source(const BufferView& view, const Dims& element_strides)
      : buffer(retained<cl::Buffer>(view.buffer, "buffer")),
        context(info_of<cl::Context>(buffer, CL_MEM_CONTEXT)),
        flags(info_of<cl_mem_flags>(buffer, CL_MEM_FLAGS)),
        strides(element_strides) {
    if (info_of<cl_mem_object_type>(buffer, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER) {
      fail<ValueError>("the OpenCL memory is an image, not a buffer");
    }
    const auto bytes = info_of<size_t>(buffer, CL_MEM_SIZE);
    const double item = itemsize(view.dtype);
    auto least = static_cast<double>(view.byte_offset);  // doubles cannot overflow
    double most = least + item;
    for (int axis = 0; axis < strides.size(); ++axis) {
      const double reach =
          item * static_cast<double>(view.shape[axis] - 1) * static_cast<double>(strides[axis]);
      (reach < 0 ? least : most) += reach;
    }
    if (least < 0 || most > static_cast<double>(bytes)) {
      fail<ValueError>(
          "{} elements of shape {} and strides {}, from byte {}, reach outside a buffer of {} "
          "bytes",
          name_of(view.dtype), to_string(view.shape), to_string(strides), view.byte_offset, bytes);
    }
    start = static_cast<size_t>(least);
    end = static_cast<size_t>(most);
  }

  cl::Buffer buffer;
  cl::Context context;
  cl_mem_flags flags;
  Dims strides;
  size_t start, end;  // the bytes that the elements span
};

// Why clarray cannot work in the buffer itself. Empty if it can.
std::string_view find_obstacle(const Source& source, const BufferView& view, Context* context) {
  if (context == nullptr) {
    return "it is in another OpenCL context than clarray's, which use_context can choose before "
           "any array is made";
  }
  if ((source.flags & (CL_MEM_WRITE_ONLY | kHostLimits)) != 0) {
    return "its flags keep kernels from reading it, or the host from using it";
  }
  if (view.byte_offset % itemsize(view.dtype) != 0) return "its offset is not a whole element";
  const auto host = reinterpret_cast<uintptr_t>(info_of<void*>(source.buffer, CL_MEM_HOST_PTR));
  if (context->info().unified_memory && host % kAlignment != 0) {
    return "its host memory does not start at a multiple of 128 bytes";
  }
  return "";
}

// The allocation is that of the whole buffer, so that the engine sees where sub-buffers overlap.
Array view_in_place(const Source& source, const BufferView& view, const ImportOptions& options,
                    Context& context) {
  const cl::CommandQueue peer = peer_for(context, options.queue);
  auto* parent = info_of<cl_mem>(source.buffer, CL_MEM_ASSOCIATED_MEMOBJECT);
  const cl::Buffer whole = parent != nullptr ? cl::Buffer(parent, true) : source.buffer;
  auto allocation =
      runtime::allocation_of(whole, info_of<size_t>(whole, CL_MEM_SIZE), context.id());
  runtime::share(*allocation, peer);
  const uint64_t bytes = info_of<size_t>(source.buffer, CL_MEM_OFFSET) + view.byte_offset;
  const Array array =
      Array::unheld(context.owners.tie(std::move(allocation), options.owner), {0}, {1}, 0,
                    view.dtype)
          .view(view.shape, source.strides, static_cast<int64_t>(bytes / itemsize(view.dtype)));
  return (source.flags & CL_MEM_READ_ONLY) != 0 ? array.read_only() : array;
}

std::vector<std::byte> read_span(const Source& source, const cl::Device& device) {
  const runtime::Blocking blocking;
  std::vector<std::byte> host(source.end - source.start);
  const cl::CommandQueue queue = runtime::create_command_queue(source.context, device, 0);
  cl::Buffer readable = source.buffer;
  size_t start = source.start;
  if ((source.flags & kHostLimits) != 0) {
    cl_int status = CL_SUCCESS;
    readable = cl::Buffer(source.context, CL_MEM_READ_WRITE, host.size(), nullptr, &status);
    check(status, "clCreateBuffer");
    check(queue.enqueueCopyBuffer(source.buffer, readable, std::exchange(start, 0), 0, host.size()),
          "clEnqueueCopyBuffer");
  }
  check(queue.enqueueReadBuffer(readable, CL_TRUE, start, host.size(), host.data()),
        "clEnqueueReadBuffer");
  return host;
}

// To the buffer's own device, if clarray has it.
Array copy_through_host(const Source& source, const BufferView& view, cl_command_queue queue,
                        Context* context) {
  if (queue != nullptr || context != nullptr) {
    runtime::wait_for(runtime::mark_end_of(context != nullptr ? peer_for(*context, queue)
                                                              : queue_in(source.context, queue)));
  }
  const cl::Device device = devices_of(source.context).front();
  const std::vector<std::byte> host = read_span(source, device);
  const auto elements = [&](size_t bytes) {
    return static_cast<int64_t>(bytes / itemsize(view.dtype));
  };
  const Array span({elements(host.size())}, view.dtype,
                   find_device(device).value_or(current_device()));
  upload(span, host.data());
  return engine::contiguous(
      span.view(view.shape, source.strides, elements(view.byte_offset - source.start)));
}

}  // namespace

cl_context opencl_context(int device) { return Context::of(device).handle().get(); }

cl_command_queue opencl_queue(int device) {
  engine::interrupt_recording(engine::kLendsQueue);
  engine::Engine::of(device).flush();
  return Context::of(device).current_queue()->plain().get();
}

int use_context(cl_context context) {
  const auto given = retained<cl::Context>(context, "context");
  const std::vector<cl::Device> members = devices_of(given);
  if (members.size() != 1) {
    fail<ValueError>("use_context: the context must have one device, not {}", members.size());
  }
  const std::optional<int> device = find_device(members.front());
  if (!device) {
    fail<ValueError>(
        "use_context: the context's device is not one of clarray's; see `python -m clarray info`");
  }
  if (Context::of(*device, given).handle() != given) {
    fail<ValueError>(
        "use_context: clarray already has another context for {}; call this before using the "
        "device, or work in clarray's context",
        devices()[*device].name);
  }
  set_current_device(*device);
  return *device;
}

Stream use_queue(cl_command_queue queue) {
  const auto given = retained<cl::CommandQueue>(queue, "queue");
  const auto properties = info_of<cl_command_queue_properties>(given, CL_QUEUE_PROPERTIES);
  if ((properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
    fail<ValueError>("use_queue: the queue must run its commands in order");
  }
  Context& context = Context::of(use_context(info_of<cl::Context>(given, CL_QUEUE_CONTEXT).get()));
  context.set_current_queue(context.adopt_queue(given));
  return Stream::current(context.id());
}

cl_mem export_buffer(const Array& array, cl_command_queue queue) {
  const cl::CommandQueue peer = peer_for(Context::of(array.device()), queue);
  return array.size() > 0 ? engine::Engine::of(array.device()).share(array, peer) : nullptr;
}

Array import_buffer(const BufferView& view, const ImportOptions& options) {
  if (checked_size(view.shape, view.dtype) == 0) return {view.shape, view.dtype};
  if (view.strides && view.strides->size() != view.shape.size()) {
    fail<ValueError>("import_buffer: shape {} and strides {} differ in length",
                     to_string(view.shape), to_string(*view.strides));
  }
  const Source source(view, view.strides.value_or(contiguous_strides(view.shape)));
  Context* context = Context::find(source.context);
  const std::string_view obstacle = find_obstacle(source, view, context);
  if (obstacle.empty()) {
    context->owners.drop_idle();
    const Array array = view_in_place(source, view, options, *context);
    return options.copy == Copy::kAlways ? engine::copy_as(array, array.dtype()) : array;
  }
  if (options.copy == Copy::kNever) {
    fail<ValueError>("cannot share the buffer, since {}; ask for a copy", obstacle);
  }
  return copy_through_host(source, view, options.queue, context);
}

}  // namespace clarray
