// This file uses OpenCL's C API, since the C++ wrappers make calls that a 1.1 driver lacks.
#include "runtime/discovery.h"

#include <algorithm>
#include <cstdlib>

#include "runtime/device_choice.h"
#include "runtime/fail.h"
#include "runtime/fork.h"

namespace clarray {
namespace runtime {
namespace {

constexpr std::string_view kInstallAdvice =
    "Install your GPU's OpenCL driver. On Debian or Ubuntu that is nvidia-opencl-icd (NVIDIA), "
    "intel-opencl-icd (Intel), or mesa-opencl-icd with RUSTICL_ENABLE=radeonsi (AMD); "
    "pocl-opencl-icd runs on any CPU. On Windows it comes with the graphics driver.";

constexpr size_t kLeastParameterBytes = 256;  // that any profile guarantees

// A query that fails gives zero or an empty string: drivers refuse those that they do not know.
template <typename T>
T query(cl_device_id device, cl_device_info what) {
  T value{};
  return clGetDeviceInfo(device, what, sizeof(value), &value, nullptr) == CL_SUCCESS ? value : T{};
}

template <typename T, typename Get, typename Handle>
std::vector<T> query_list(Get get, Handle handle, cl_uint what) {
  size_t bytes = 0;
  if (get(handle, what, 0, nullptr, &bytes) != CL_SUCCESS) return {};
  std::vector<T> values(bytes / sizeof(T));
  if (get(handle, what, values.size() * sizeof(T), values.data(), nullptr) != CL_SUCCESS) return {};
  return values;
}

template <typename Get, typename Handle>
std::string query_text(Get get, Handle handle, cl_uint what) {
  const std::vector<char> text = query_list<char>(get, handle, what);
  return trimmed({text.data(), text.size()});
}

// From text such as "OpenCL 1.1 Mesa 22.3".
bool is_before_1_2(const std::string& version) {
  return version.rfind("OpenCL 1.0", 0) == 0 || version.rfind("OpenCL 1.1", 0) == 0;
}

DeviceType type_of(cl_device_id device, bool unified_memory) {
  const auto type = query<cl_device_type>(device, CL_DEVICE_TYPE);
  if ((type & CL_DEVICE_TYPE_CPU) != 0) return DeviceType::kCpu;
  if ((type & CL_DEVICE_TYPE_GPU) == 0) return DeviceType::kAccelerator;
  return unified_memory ? DeviceType::kIntegratedGpu : DeviceType::kDiscreteGpu;
}

std::string find_problem(cl_device_id device, const DeviceInfo& info, const PlatformInfo& platform,
                         bool has_int64) {
  for (const std::string& version : {info.version, platform.version}) {
    if (is_before_1_2(version)) {
      return fmt::format("it has {}, and clarray needs 1.2", version.substr(0, 10));
    }
  }
  if (info.version.empty() || info.memory == 0 || info.max_allocation == 0) {
    return "its driver does not answer queries";
  }
  if (query<cl_bool>(device, CL_DEVICE_AVAILABLE) == 0) return "its driver says it is unavailable";
  if (query<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) == 0) return "its driver cannot compile";
  if (query<cl_bool>(device, CL_DEVICE_ENDIAN_LITTLE) == 0) return "it is big-endian";
  return has_int64 ? "" : "it has no 64-bit integers";
}

DeviceInfo describe(const PlatformInfo& platform, cl_device_id device) {
  const auto text = [&](cl_device_info what) { return query_text(clGetDeviceInfo, device, what); };
  const auto number = [&](cl_device_info what) {
    return static_cast<int>(query<cl_uint>(device, what));
  };
  const auto has = [extensions = text(CL_DEVICE_EXTENSIONS)](std::string_view name) {
    return extensions.find(name) != std::string::npos;
  };
  DeviceInfo info;
  info.handle = device;
  info.name = text(CL_DEVICE_NAME);
  if (info.name.empty()) info.name = "Unnamed device";
  info.platform = platform.name;
  info.vendor = text(CL_DEVICE_VENDOR);
  info.version = text(CL_DEVICE_VERSION);
  info.driver = text(CL_DRIVER_VERSION);
  info.unified_memory = number(CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
  info.type = type_of(device, info.unified_memory);
  info.compute_units = std::max(1, number(CL_DEVICE_MAX_COMPUTE_UNITS));
  info.clock_mhz = number(CL_DEVICE_MAX_CLOCK_FREQUENCY);
  info.address_bits = number(CL_DEVICE_ADDRESS_BITS);
  info.vector_bytes = 4 * number(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
  info.memory = query<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE);
  info.max_allocation = query<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  info.local_memory = query<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE);
  info.max_work_group_size =
      std::max<size_t>(1, query<size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE));
  const auto sizes = query_list<size_t>(clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  std::copy_n(sizes.begin(), std::min(sizes.size(), info.max_work_item_sizes.size()),
              info.max_work_item_sizes.begin());
  info.max_parameter_bytes =
      std::max(kLeastParameterBytes, query<size_t>(device, CL_DEVICE_MAX_PARAMETER_SIZE));
  info.fp64 = has("cl_khr_fp64");
  info.int64_atomics = has("cl_khr_int64_base_atomics");
  info.dedicated_local_memory = number(CL_DEVICE_LOCAL_MEM_TYPE) == CL_LOCAL;
  info.correctly_rounded_divide = (query<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG) &
                                   CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  info.cuts_long_loops = info.name.rfind("llvmpipe", 0) == 0;
  const bool has_int64 = text(CL_DEVICE_PROFILE) != "EMBEDDED_PROFILE" || has("cles_khr_int64");
  info.problem = find_problem(device, info, platform, has_int64);
  return info;
}

// Asks `get` for the count and then for the handles, and gives its status.
template <typename Handle, typename Get>
cl_int list_handles(std::vector<Handle>& handles, Get get) {
  cl_uint count = 0;
  cl_int status = get(0, nullptr, &count);
  if (status != CL_SUCCESS || count == 0) return status;
  handles.resize(count);
  status = get(count, handles.data(), nullptr);
  if (status != CL_SUCCESS) handles.clear();
  return status;
}

PlatformInfo describe(cl_platform_id handle, int index) {
  PlatformInfo platform;
  platform.name = query_text(clGetPlatformInfo, handle, CL_PLATFORM_NAME);
  platform.version = query_text(clGetPlatformInfo, handle, CL_PLATFORM_VERSION);
  std::vector<cl_device_id> devices;
  const cl_int status = list_handles(devices, [&](cl_uint room, cl_device_id* to, cl_uint* count) {
    return clGetDeviceIDs(handle, CL_DEVICE_TYPE_ALL, room, to, count);
  });
  if (status != CL_SUCCESS && status != CL_DEVICE_NOT_FOUND) {
    platform.problem =
        fmt::format("its driver is broken (clGetDeviceIDs gave {}); reinstall it", status);
  } else if (devices.empty()) {
    platform.problem = "its driver lists no device";
    if (platform.name == "Portable Computing Language") {
      platform.problem += "; set POCL_CACHE_DIR to a folder that it can write to";
    }
  }
  for (size_t n = 0; n < devices.size(); ++n) {
    DeviceInfo& info = platform.devices.emplace_back(describe(platform, devices[n]));
    info.platform_index = index;
    info.device_index = static_cast<int>(n);
  }
  return platform;
}

// Some versions of Khronos's loader split their list of drivers in the environment itself. A child
// process would then find only the first driver, and might run on the CPU without a word.
std::vector<cl_platform_id> list_platforms() {
  char* const drivers = std::getenv("OCL_ICD_FILENAMES");
  const std::string whole = drivers != nullptr ? drivers : "";
  std::vector<cl_platform_id> handles;
  list_handles(handles, clGetPlatformIDs);  // it fails if there is no driver
  if (drivers != nullptr && drivers == std::getenv("OCL_ICD_FILENAMES") && drivers != whole) {
    std::copy(whole.begin(), whole.end(), drivers);
  }
  return handles;
}

std::vector<PlatformInfo> survey() {
  watch_for_forks();
  std::vector<PlatformInfo> found;
  for (cl_platform_id handle : list_platforms()) {
    found.push_back(describe(handle, static_cast<int>(found.size())));
  }
  return found;
}

std::vector<DeviceInfo> usable_devices() {
  std::vector<DeviceInfo> usable;
  std::string problems;
  for (const PlatformInfo& platform : platforms()) {
    if (!platform.problem.empty()) {
      problems += fmt::format("\n  {}: {}", platform.name, platform.problem);
    }
    for (const DeviceInfo& info : platform.devices) {
      if (info.problem.empty()) {
        usable.push_back(info);
      } else {
        problems += fmt::format("\n  {}: {}", info.name, info.problem);
      }
    }
  }
  if (!problems.empty()) problems.insert(0, "\nThese cannot be used:");
  if (usable.empty()) {
    const std::string_view cause =
        platforms().empty() ? "no OpenCL driver is installed" : "there is no usable OpenCL device";
    throw DeviceError(fmt::format("{}. {}{}", cause, kInstallAdvice, problems),
                      CL_DEVICE_NOT_FOUND);
  }
  const char* choice = std::getenv("CLARRAY_DEVICE");
  try {
    order_devices(usable, choice != nullptr ? choice : "");
  } catch (const DeviceError& error) {
    throw DeviceError(error.what() + problems, error.status);
  }
  return usable;
}

}  // namespace

const DeviceInfo& device_info(int device) {
  const std::vector<DeviceInfo>& all = devices();
  if (device < 0 || static_cast<size_t>(device) >= all.size()) {
    fail<ValueError>("there is no device {}: ids run from 0 to {}; see `python -m clarray info`",
                     device, all.size() - 1);
  }
  return all[device];
}

}  // namespace runtime

std::string_view name_of(DeviceType type) {
  constexpr std::string_view kNames[] = {"discrete GPU", "integrated GPU", "accelerator", "CPU"};
  return kNames[static_cast<size_t>(type)];
}

// Neither list is destroyed: arrays with static lifetime may outlast it.
const std::vector<PlatformInfo>& platforms() {
  static const auto* const kPlatforms = new std::vector<PlatformInfo>(runtime::survey());
  return *kPlatforms;
}

const std::vector<DeviceInfo>& devices() {
  static const auto* const kDevices = new std::vector<DeviceInfo>(runtime::usable_devices());
  return *kDevices;
}

}  // namespace clarray
