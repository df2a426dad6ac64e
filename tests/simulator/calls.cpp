// Counts calls and living objects, and makes calls fail.
#include <map>
#include <mutex>
#include <string_view>
#include <thread>
#include <tuple>
#include <utility>

#include "simulator.h"

namespace simulator {
namespace {

cl_icd_dispatch next;

struct State {
  std::mutex mutex;
  std::map<std::string_view, int64_t> counts;
  std::map<const void*, int> references;
  int64_t calls_before_failure = 0, failures_left = 0;
  cl_int failure = CL_SUCCESS;
  std::string only;
  std::string_view last;
  const char* first_failed = "";
  std::thread::id first_failed_on;
};
State& state = *new State;

// Counts a call, and gives the status that it must fail with, if any.
cl_int begin_call(const char* name) {
  const std::lock_guard lock(state.mutex);
  ++state.counts[name];
  // However often a wait polls, it counts once, so that later calls keep their numbers.
  const bool polls_again =
      std::exchange(state.last, name) == name && state.last == "clGetEventInfo";
  if (polls_again) return CL_SUCCESS;
  if (state.failures_left == 0 || !(state.only.empty() || state.only == name)) return CL_SUCCESS;
  if (state.calls_before_failure-- > 0) return CL_SUCCESS;
  --state.failures_left;
  if (*state.first_failed == '\0') {
    state.first_failed = name;
    state.first_failed_on = std::this_thread::get_id();
  }
  return state.failure;
}

void count_reference(const void* object, int change) {
  const std::lock_guard lock(state.mutex);
  if (object != nullptr && (state.references[object] += change) == 0)
    state.references.erase(object);
}

template <typename Argument>
void count_if_new_event([[maybe_unused]] Argument argument) {
  if constexpr (std::is_same_v<Argument, cl_event*>) {
    if (argument != nullptr) count_reference(*argument, 1);
  }
}

template <auto kCall>
const char* name_of = nullptr;

template <auto kCall, typename Result, typename... Arguments>
Result watched(Arguments... arguments) {
  const cl_int failure = begin_call(name_of<kCall>);
  if constexpr (std::is_same_v<Result, cl_int>) {
    const cl_int status = failure != CL_SUCCESS ? failure : (next.*kCall)(arguments...);
    if (status == CL_SUCCESS) (count_if_new_event(arguments), ...);
    return status;
  } else {
    cl_int* status = std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...));
    if (failure != CL_SUCCESS) return fail_with(failure, status);
    const Result result = (next.*kCall)(arguments...);
    if (!std::is_same_v<Result, void*>) count_reference(result, 1);
    return result;
  }
}

// A retain or release takes effect even when it reports a failure: no caller could repair one.
template <auto kCall, int kChange, typename Handle>
cl_int counted(Handle object) {
  const cl_int failure = begin_call(name_of<kCall>);
  count_reference(object, kChange);
  const cl_int status = (next.*kCall)(object);
  return failure != CL_SUCCESS ? failure : status;
}

cl_int create_kernels(cl_program program, cl_uint room, cl_kernel* kernels, cl_uint* count) {
  cl_int status = begin_call("clCreateKernelsInProgram");
  if (status == CL_SUCCESS) status = next.clCreateKernelsInProgram(program, room, kernels, count);
  for (cl_uint n = 0; status == CL_SUCCESS && n < room; ++n) count_reference(kernels[n], 1);
  return status;
}

}  // namespace

#define REPLACE(name, ...)                  \
  name_of<& cl_icd_dispatch::name> = #name; \
  table.name = __VA_ARGS__
#define WATCH(name) REPLACE(name, watched<&cl_icd_dispatch::name>)
#define COUNT(kind)                                                      \
  REPLACE(clRetain##kind, counted<&cl_icd_dispatch::clRetain##kind, 1>); \
  REPLACE(clRelease##kind, counted<&cl_icd_dispatch::clRelease##kind, -1>)

// Every function that clarray or CLBlast's GEMM calls.
void watch_calls(cl_icd_dispatch& table) {
  next = table;
  // clang-format off
  WATCH(clGetPlatformIDs); WATCH(clGetPlatformInfo); WATCH(clGetDeviceIDs); WATCH(clGetDeviceInfo);
  WATCH(clCreateContext); WATCH(clGetContextInfo); COUNT(Context);
  WATCH(clCreateCommandQueue); WATCH(clGetCommandQueueInfo); COUNT(CommandQueue);
  WATCH(clFlush); WATCH(clFinish);
  WATCH(clCreateBuffer); WATCH(clGetMemObjectInfo); COUNT(MemObject);
  WATCH(clCreateProgramWithSource); WATCH(clCreateProgramWithBinary); WATCH(clBuildProgram);
  WATCH(clGetProgramInfo); WATCH(clGetProgramBuildInfo); COUNT(Program);
  WATCH(clCreateKernel); WATCH(clSetKernelArg); WATCH(clGetKernelInfo);
  WATCH(clGetKernelWorkGroupInfo); COUNT(Kernel);
  WATCH(clCreateUserEvent); WATCH(clWaitForEvents); WATCH(clGetEventInfo);
  WATCH(clSetEventCallback); COUNT(Event);
  WATCH(clEnqueueReadBuffer); WATCH(clEnqueueWriteBuffer); WATCH(clEnqueueCopyBuffer);
  WATCH(clEnqueueMapBuffer); WATCH(clEnqueueUnmapMemObject); WATCH(clEnqueueNDRangeKernel);
  WATCH(clEnqueueMarkerWithWaitList); WATCH(clEnqueueBarrierWithWaitList);
  // clang-format on
  table.clCreateKernelsInProgram = create_kernels;
}

// After `skipped` more calls, fails the next `count` with `status`. Unless `only` is empty, calls
// of other functions are left out.
SIMULATOR_EXPORT void simulator_fail(int64_t skipped, int64_t count, int64_t status,
                                     const char* only) {
  const std::lock_guard lock(state.mutex);
  state.calls_before_failure = skipped;
  state.failures_left = count;
  state.failure = static_cast<cl_int>(status);
  state.only = only;
  state.first_failed = "";
}

// The first function that has failed since then, or an empty string.
SIMULATOR_EXPORT const char* simulator_first_failed() {
  const std::lock_guard lock(state.mutex);
  return state.first_failed;
}

// Whether that was on the calling thread.
SIMULATOR_EXPORT int64_t simulator_failed_here() {
  const std::lock_guard lock(state.mutex);
  return state.first_failed_on == std::this_thread::get_id() ? 1 : 0;
}

SIMULATOR_EXPORT int64_t simulator_calls(const char* name) {
  const std::lock_guard lock(state.mutex);
  const auto found = state.counts.find(name);
  return found != state.counts.end() ? found->second : 0;
}

// OpenCL objects that have been made and not released.
SIMULATOR_EXPORT int64_t simulator_living_objects() {
  const std::lock_guard lock(state.mutex);
  return static_cast<int64_t>(state.references.size());
}

}  // namespace simulator
