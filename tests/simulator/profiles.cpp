// The simulated devices, and their answers to queries.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "simulator.h"

namespace simulator {
namespace {

constexpr cl_ulong kKilobyte = 1 << 10, kMegabyte = 1 << 20;

// clang-format off
constexpr Profile kProfiles[] = {
    // key, name, vendor, type, unified, dedicated local, 64 bits, units, MHz,
    // memory, allocation, local, item sizes, a kernel's reported and real groups
    {"vivante", "Simulated GC7000L", "Vivante Corporation", CL_DEVICE_TYPE_GPU, true, false, false,
     1, 800, 256 * kMegabyte, 128 * kMegabyte, 32 * kKilobyte, {1024, 1024, 1024}, 1024, 1024},
    {"radeon", "Simulated Radeon HD 6490M", "AMD", CL_DEVICE_TYPE_GPU, false, true, false,
     2, 750, 256 * kMegabyte, 128 * kMegabyte, 32 * kKilobyte, {256, 256, 256}, 256, 256},
    {"apple-cpu", "Simulated Apple CPU", "Intel", CL_DEVICE_TYPE_CPU, true, false, true,
     4, 2000, 4096 * kMegabyte, 1024 * kMegabyte, 32 * kKilobyte, {1024, 1, 1}, 1, 1},
    // These two refuse work-groups that they say they take.
    {"overstated", "Simulated GPU with groups of 64", "AMD", CL_DEVICE_TYPE_GPU, false, true, false,
     2, 750, 256 * kMegabyte, 128 * kMegabyte, 32 * kKilobyte, {256, 256, 256}, 256, 64},
    {"serial", "Simulated GPU with groups of 1", "AMD", CL_DEVICE_TYPE_GPU, false, true, false,
     2, 750, 256 * kMegabyte, 128 * kMegabyte, 32 * kKilobyte, {256, 256, 256}, 256, 1},
};
// clang-format on

cl_icd_dispatch next;

// With SIMULATOR_UNLIKE set, only the first device to be asked says that it has 64-bit arithmetic.
bool reports_64_bits(cl_device_id device) {
  static const void* const kFirst = device;
  return profile()->has_64_bits && (device == kFirst || std::getenv("SIMULATOR_UNLIKE") == nullptr);
}

cl_int get_device_info(cl_device_id device, cl_device_info what, size_t room, void* value,
                       size_t* size) {
  const Profile& simulated = *profile();
  const Reply reply{room, value, size};
  switch (what) {
    case CL_DEVICE_NAME:
      return reply.text(simulated.name);
    case CL_DEVICE_VENDOR:
      return reply.text(simulated.vendor);
    case CL_DEVICE_VERSION:
      return reply.text("OpenCL 1.2 ");
    case CL_DEVICE_EXTENSIONS:
      return reply.text(reports_64_bits(device) ? "cl_khr_fp64 cl_khr_int64_base_atomics "
                                                  "cl_khr_int64_extended_atomics"
                                                : "cl_khr_byte_addressable_store");
    case CL_DEVICE_TYPE:
      return reply.as<cl_device_type>(simulated.type);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
      return reply.as<cl_bool>(simulated.unified_memory ? CL_TRUE : CL_FALSE);
    case CL_DEVICE_LOCAL_MEM_TYPE:
      return reply.as<cl_device_local_mem_type>(simulated.dedicated_local_memory ? CL_LOCAL
                                                                                 : CL_GLOBAL);
    case CL_DEVICE_ADDRESS_BITS:
      return reply.as<cl_uint>(simulated.has_64_bits ? 64 : 32);
    case CL_DEVICE_MAX_COMPUTE_UNITS:
      return reply.as<cl_uint>(simulated.compute_units);
    case CL_DEVICE_MAX_CLOCK_FREQUENCY:
      return reply.as<cl_uint>(simulated.clock_mhz);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
      return reply.as<cl_ulong>(simulated.memory);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
      return reply.as<cl_ulong>(simulated.max_allocation);
    case CL_DEVICE_LOCAL_MEM_SIZE:
      return reply.as<cl_ulong>(simulated.local_memory);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
      return reply.as<size_t>(simulated.item_sizes[0]);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
      return reply.bytes(simulated.item_sizes, sizeof(simulated.item_sizes));
    case CL_DEVICE_MAX_PARAMETER_SIZE:
      return reply.as<size_t>(kParameterBytes);
    case CL_DEVICE_SINGLE_FP_CONFIG:
      return reply.as<cl_device_fp_config>(CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN);
    case CL_DEVICE_DOUBLE_FP_CONFIG:
      if (reports_64_bits(device)) break;
      return reply.as<cl_device_fp_config>(0);
    case CL_DEVICE_HALF_FP_CONFIG:
      return CL_INVALID_VALUE;
    default:
      break;
  }
  return next.clGetDeviceInfo(device, what, room, value, size);
}

cl_int get_kernel_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what,
                             size_t room, void* value, size_t* size) {
  if (what == CL_KERNEL_WORK_GROUP_SIZE) {
    return Reply{room, value, size}.as<size_t>(profile()->reported_kernel_group);
  }
  return next.clGetKernelWorkGroupInfo(kernel, device, what, room, value, size);
}

const Profile* find_profile() {
  const char* key = std::getenv("SIMULATOR_PROFILE");
  if (key == nullptr) return nullptr;
  for (const Profile& candidate : kProfiles) {
    if (std::string_view(key) == candidate.key) return &candidate;
  }
  std::fprintf(stderr, "simulator: there is no profile %s\n", key);
  std::abort();
}

}  // namespace

const Profile* profile() {
  static const Profile* const kChosen = find_profile();
  return kChosen;
}

void report_limits(cl_icd_dispatch& table) {
  next = table;
  table.clGetDeviceInfo = get_device_info;
  table.clGetKernelWorkGroupInfo = get_kernel_group_info;
}

}  // namespace simulator
