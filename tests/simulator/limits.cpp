// Refuses what the simulated device would refuse.
#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "simulator.h"

namespace simulator {
namespace {

cl_icd_dispatch next;

// As on real drivers, a buffer takes memory from its first use until the last command on it ends.
struct Buffer {
  size_t bytes = 0;
  bool is_resident = false;
  int maps = 0;
};

struct Argument {
  size_t bytes;
  cl_mem buffer;
};

struct State {
  std::mutex mutex;
  std::map<cl_mem, Buffer*> buffers;
  std::map<cl_kernel, std::map<cl_uint, Argument>> arguments;
  uint64_t resident = 0, held_by_others = 0;
};
State& state = *new State;  // the driver may call back during exit

// A driver may call this late, when it has given the same handle to another buffer.
void forget_buffer(cl_mem handle, void* data) {
  const std::unique_ptr<Buffer> buffer(static_cast<Buffer*>(data));
  const std::lock_guard lock(state.mutex);
  if (buffer->is_resident) state.resident -= buffer->bytes;
  const auto found = state.buffers.find(handle);
  if (found != state.buffers.end() && found->second == buffer.get()) state.buffers.erase(found);
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void* data,
                     cl_int* status) {
  if (bytes > profile()->max_allocation) {
    return fail_with(refuse(CL_INVALID_BUFFER_SIZE, "a buffer of " + std::to_string(bytes)),
                     status);
  }
  cl_mem buffer = next.clCreateBuffer(context, flags, bytes, data, status);
  if (buffer == nullptr) return nullptr;
  const bool is_on_host = (flags & CL_MEM_ALLOC_HOST_PTR) != 0 && !profile()->unified_memory;
  auto* record = new Buffer{is_on_host ? 0 : bytes};
  next.clSetMemObjectDestructorCallback(buffer, forget_buffer, record);
  const std::lock_guard lock(state.mutex);
  state.buffers[buffer] = record;
  return buffer;
}

// `maps` is 1 for a map, -1 for an unmap, and 0 for a command that needs the buffer unmapped.
cl_int use(cl_mem handle, int maps = 0) {
  const std::lock_guard lock(state.mutex);
  const auto found = state.buffers.find(handle);
  if (found == state.buffers.end()) return CL_SUCCESS;
  Buffer& buffer = *found->second;
  if (maps >= 0 && buffer.maps > 0) return refuse(CL_INVALID_OPERATION, "a use of a mapped buffer");
  if (!buffer.is_resident) {
    if (state.resident + state.held_by_others + buffer.bytes > profile()->memory) {
      return refuse(CL_MEM_OBJECT_ALLOCATION_FAILURE, "more memory than the device has");
    }
    state.resident += buffer.bytes;
    buffer.is_resident = true;
  }
  buffer.maps += maps;
  return CL_SUCCESS;
}

// For each call that takes a queue and a buffer first.
template <auto kCall, int kMaps, typename... Rest>
cl_int use_and_call(cl_command_queue queue, cl_mem buffer, Rest... rest) {
  const cl_int status = use(buffer, kMaps);
  return status != CL_SUCCESS ? status : (next.*kCall)(queue, buffer, rest...);
}

template <typename... Rest>
cl_int copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to, Rest... rest) {
  const cl_int status = use(to, 0);
  return status != CL_SUCCESS
             ? status
             : use_and_call<&cl_icd_dispatch::clEnqueueCopyBuffer, 0>(queue, from, to, rest...);
}

void* map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                 size_t offset, size_t bytes, cl_uint count, const cl_event* events,
                 cl_event* event, cl_int* status) {
  if (const cl_int failure = use(buffer, 1)) return fail_with(failure, status);
  return next.clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, bytes, count, events,
                                 event, status);
}

// Callers set every argument before each launch, so any release may forget them.
cl_int release_kernel(cl_kernel kernel) {
  std::unique_lock lock(state.mutex);
  state.arguments.erase(kernel);
  lock.unlock();
  return next.clReleaseKernel(kernel);
}

cl_int set_argument(cl_kernel kernel, cl_uint index, size_t bytes, const void* value) {
  Argument argument{value != nullptr ? bytes : sizeof(void*), nullptr};
  if (value != nullptr && bytes == sizeof(void*)) std::memcpy(&argument.buffer, value, bytes);
  const std::lock_guard lock(state.mutex);
  state.arguments[kernel][index] = argument;
  return next.clSetKernelArg(kernel, index, bytes, value);
}

cl_int check_grid(cl_uint axes, const size_t* global, const size_t* local) {
  size_t group = 1;
  for (cl_uint axis = 0; axis < axes; ++axis) {
    if (global[axis] == 0 || (!profile()->has_64_bits && global[axis] > UINT32_MAX)) {
      return refuse(CL_INVALID_GLOBAL_WORK_SIZE, "a grid of " + std::to_string(global[axis]));
    }
    if (local == nullptr) continue;
    if (local[axis] > profile()->item_sizes[axis] || global[axis] % local[axis] != 0) {
      return refuse(CL_INVALID_WORK_ITEM_SIZE, "a group side of " + std::to_string(local[axis]));
    }
    group *= local[axis];
  }
  if (group <= profile()->real_kernel_group) return CL_SUCCESS;
  return refuse(CL_INVALID_WORK_GROUP_SIZE, "a work-group of " + std::to_string(group));
}

cl_int check_arguments(cl_kernel kernel) {
  cl_ulong local = 0;
  next.clGetKernelWorkGroupInfo(kernel, nullptr, CL_KERNEL_LOCAL_MEM_SIZE, sizeof(local), &local,
                                nullptr);
  if (local > profile()->local_memory) {
    return refuse(CL_OUT_OF_RESOURCES, "local memory of " + std::to_string(local));
  }
  std::unique_lock lock(state.mutex);
  const std::map<cl_uint, Argument> arguments = state.arguments[kernel];
  lock.unlock();
  size_t bytes = 0;
  for (const auto& [index, argument] : arguments) {
    bytes += argument.bytes;
    if (const cl_int status = use(argument.buffer)) return status;
  }
  if (bytes <= kParameterBytes) return CL_SUCCESS;
  return refuse(CL_INVALID_KERNEL_ARGS, "arguments of " + std::to_string(bytes));
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t* offset,
              const size_t* global, const size_t* local, cl_uint count, const cl_event* events,
              cl_event* event) {
  if (const cl_int status = check_grid(axes, global, local)) return status;
  if (const cl_int status = check_arguments(kernel)) return status;
  return next.clEnqueueNDRangeKernel(queue, kernel, axes, offset, global, local, count, events,
                                     event);
}

// The real compiler then rejects what the device lacks.
cl_program create_program(cl_context context, cl_uint count, const char** parts,
                          const size_t* lengths, cl_int* status) {
  std::string source = "#undef cl_khr_fp16\n";
  if (!profile()->has_64_bits) {
    source +=
        "#undef cl_khr_fp64\n#undef cl_khr_int64_base_atomics\n"
        "#undef cl_khr_int64_extended_atomics\n#undef atom_add\n#undef atom_cmpxchg\n"
        "#pragma GCC poison double double2 double4 double8 double16 atom_add atom_cmpxchg\n"
        "#pragma clang diagnostic error \"-Wdouble-promotion\"\n";
  }
  source += "#pragma clang diagnostic error \"-Wvariadic-macros\"\n#line 1\n";
  for (cl_uint n = 0; n < count; ++n) {
    const bool has_length = lengths != nullptr && lengths[n] > 0;
    source.append(parts[n], has_length ? lengths[n] : std::strlen(parts[n]));
  }
  const char* text = source.c_str();
  return next.clCreateProgramWithSource(context, 1, &text, nullptr, status);
}

cl_int build(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
             void (*callback)(cl_program, void*), void* data) {
  std::string kept = options != nullptr ? options : "";
  for (const char* option : {"correctly-rounded", "fast-relaxed-math", "-cl-std=CL2"}) {
    if (kept.find(option) != std::string::npos) return refuse(CL_INVALID_BUILD_OPTIONS, kept);
  }
  if (kept == "-w") kept.clear();  // it would hide the errors that `create_program` asks for
  return next.clBuildProgram(program, count, devices, kept.c_str(), callback, data);
}

cl_int fill(cl_command_queue, cl_mem, const void*, size_t, size_t, size_t, cl_uint, const cl_event*,
            cl_event*) {
  return refuse(CL_INVALID_OPERATION, "clEnqueueFillBuffer, which is faulty on macOS");
}

}  // namespace

cl_int refuse(cl_int status, const std::string& reason) {
  const char* path = std::getenv("SIMULATOR_LOG");
  std::ofstream file(path != nullptr ? path : "", std::ios::app);
  (path != nullptr ? file : std::cerr) << "simulator: refused " + reason + "\n";
  return status;
}

void enforce_limits(cl_icd_dispatch& table) {
  next = table;
  table.clCreateBuffer = create_buffer;
  table.clEnqueueReadBuffer = use_and_call<&cl_icd_dispatch::clEnqueueReadBuffer, 0>;
  table.clEnqueueCopyBuffer = copy_buffer;
  table.clEnqueueWriteBuffer = use_and_call<&cl_icd_dispatch::clEnqueueWriteBuffer, 0>;
  table.clEnqueueUnmapMemObject = use_and_call<&cl_icd_dispatch::clEnqueueUnmapMemObject, -1>;
  table.clEnqueueMapBuffer = map_buffer;
  table.clEnqueueFillBuffer = fill;
  table.clReleaseKernel = release_kernel;
  table.clSetKernelArg = set_argument;
  table.clEnqueueNDRangeKernel = launch;
  table.clCreateProgramWithSource = create_program;
  table.clBuildProgram = build;
}

// The bytes of the device that buffers hold.
SIMULATOR_EXPORT int64_t simulator_resident_bytes() {
  const std::lock_guard lock(state.mutex);
  return static_cast<int64_t>(state.resident);
}

// Acts as other programs that hold this much of the device.
SIMULATOR_EXPORT void simulator_hold_memory(int64_t bytes) {
  const std::lock_guard lock(state.mutex);
  state.held_by_others = bytes;
}

}  // namespace simulator
