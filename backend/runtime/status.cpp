#include "runtime/status.h"

#include <CL/cl.h>

#include <algorithm>
#include <cstdio>
#include <iterator>

#include "runtime/fail.h"

namespace clarray::runtime {
namespace {

constexpr std::string_view kUseLessMemory =
    "use smaller arrays or batches, or close other programs that use the device";
constexpr std::string_view kKernelDied =
    "the device ran out of memory, or an earlier kernel crashed or ran too long; use smaller "
    "arrays or batches, and restart the program";
constexpr std::string_view kOtherDevice =
    "update the OpenCL driver, or choose another device with CLARRAY_DEVICE";
constexpr std::string_view kReport =
    "this is likely a fault in clarray or the driver; please report it with the output of "
    "`python -m clarray info`";

struct Status {
  int code;
  std::string_view name, remedy;
};

#define STATUS(code, remedy) \
  { code, #code, remedy }
constexpr Status kStatuses[] = {
    STATUS(CL_DEVICE_NOT_FOUND, kOtherDevice),
    STATUS(CL_DEVICE_NOT_AVAILABLE, "another program may hold the device; close it and try again"),
    STATUS(CL_COMPILER_NOT_AVAILABLE, kOtherDevice),
    STATUS(CL_MEM_OBJECT_ALLOCATION_FAILURE, kUseLessMemory),
    STATUS(CL_OUT_OF_RESOURCES, kKernelDied),
    STATUS(CL_OUT_OF_HOST_MEMORY, kUseLessMemory),
    STATUS(CL_BUILD_PROGRAM_FAILURE, kOtherDevice),
    STATUS(CL_MAP_FAILURE, kUseLessMemory),
    STATUS(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, kKernelDied),
    STATUS(CL_INVALID_VALUE, kReport),
    STATUS(CL_INVALID_PLATFORM, kOtherDevice),
    STATUS(CL_INVALID_DEVICE, kOtherDevice),
    STATUS(CL_INVALID_CONTEXT, kReport),
    STATUS(CL_INVALID_COMMAND_QUEUE, kKernelDied),
    STATUS(CL_INVALID_MEM_OBJECT, kReport),
    STATUS(CL_INVALID_BINARY, kReport),
    STATUS(CL_INVALID_BUILD_OPTIONS, kOtherDevice),
    STATUS(CL_INVALID_PROGRAM, kReport),
    STATUS(CL_INVALID_PROGRAM_EXECUTABLE, kOtherDevice),
    STATUS(CL_INVALID_KERNEL_NAME, kReport),
    STATUS(CL_INVALID_KERNEL, kReport),
    STATUS(CL_INVALID_ARG_INDEX, kReport),
    STATUS(CL_INVALID_ARG_VALUE, kReport),
    STATUS(CL_INVALID_ARG_SIZE, kReport),
    STATUS(CL_INVALID_KERNEL_ARGS, kReport),
    STATUS(CL_INVALID_WORK_GROUP_SIZE, kOtherDevice),
    STATUS(CL_INVALID_WORK_ITEM_SIZE, kOtherDevice),
    STATUS(CL_INVALID_EVENT_WAIT_LIST, kReport),
    STATUS(CL_INVALID_EVENT, kReport),
    STATUS(CL_INVALID_OPERATION, kReport),
    STATUS(CL_INVALID_BUFFER_SIZE, kUseLessMemory),
    STATUS(CL_INVALID_GLOBAL_WORK_SIZE, kUseLessMemory),
};
#undef STATUS

std::string describe_failure(int status, std::string_view call) {
  const Status* known = std::find_if(std::begin(kStatuses), std::end(kStatuses),
                                     [&](const Status& entry) { return entry.code == status; });
  const Status entry = known != std::end(kStatuses) ? *known : Status{status, "code", kReport};
  return fmt::format("{} failed with {} ({}): {}", call, entry.name, status, entry.remedy);
}

}  // namespace

bool is_out_of_memory(int status) {
  return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY;
}

bool is_refused_group(int status) {
  return status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE;
}

void warn(std::string_view message) noexcept {
  const auto length = static_cast<int>(std::min(message.find('\n'), message.size()));
  std::fprintf(stderr, "clarray: %.*s\n", length, message.data());
}

void log_failure(int status, std::string_view call) noexcept {
  if (status != 0) warn(describe_failure(status, call));
}

void throw_status(int status, std::string_view call) {
  const std::string message = describe_failure(status, call);
  if (is_out_of_memory(status)) throw OutOfMemoryError(message);
  throw DeviceError(message, status);
}

}  // namespace clarray::runtime
