#include "runtime/discovery.h"

#include <CL/opencl.hpp>
#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <tuple>

#include "runtime/fail.h"

namespace clarray {
namespace runtime {
namespace {

constexpr std::string_view kInstallAdvice =
    "Install your GPU's OpenCL driver. On Debian or Ubuntu that is nvidia-opencl-icd (NVIDIA), "
    "intel-opencl-icd (Intel), or mesa-opencl-icd with RUSTICL_ENABLE=radeonsi (AMD); "
    "pocl-opencl-icd runs on any CPU. On Windows it comes with the graphics driver.";

// A query that fails gives zero or an empty string: drivers refuse those that they do not know.
template <typename T>
T query(const cl::Device& device, cl_device_info what) {
  T value{};
  return device.getInfo(what, &value) == CL_SUCCESS ? value : T{};
}

std::string trimmed(const std::string& text) {
  constexpr std::string_view kPadding(" \t\0", 3);
  const size_t first = text.find_first_not_of(kPadding);
  if (first == std::string::npos) return "";
  return text.substr(first, text.find_last_not_of(kPadding) - first + 1);
}

DeviceType type_of(const cl::Device& device, bool unified_memory) {
  const auto type = query<cl_device_type>(device, CL_DEVICE_TYPE);
  if ((type & CL_DEVICE_TYPE_CPU) != 0) return DeviceType::kCpu;
  if ((type & CL_DEVICE_TYPE_GPU) == 0) return DeviceType::kAccelerator;
  return unified_memory ? DeviceType::kIntegratedGpu : DeviceType::kDiscreteGpu;
}

DeviceInfo describe(const cl::Platform& platform, const cl::Device& device) {
  const auto text = [&](cl_device_info what) { return trimmed(query<std::string>(device, what)); };
  DeviceInfo info;
  info.name = text(CL_DEVICE_NAME);
  info.platform = trimmed(platform.getInfo<CL_PLATFORM_NAME>());
  info.vendor = text(CL_DEVICE_VENDOR);
  info.version = text(CL_DEVICE_VERSION);
  info.driver = text(CL_DRIVER_VERSION);
  info.unified_memory = query<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
  info.type = type_of(device, info.unified_memory);
  info.compute_units =
      std::max(1, static_cast<int>(query<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS)));
  info.clock_mhz = static_cast<int>(query<cl_uint>(device, CL_DEVICE_MAX_CLOCK_FREQUENCY));
  info.memory = query<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE);
  info.max_allocation = query<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  info.local_memory = query<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE);
  info.max_work_group_size =
      std::max<size_t>(1, query<size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE));
  const auto item_sizes = query<std::vector<size_t>>(device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  if (!item_sizes.empty()) {
    info.max_work_group_size = std::min(info.max_work_group_size, item_sizes[0]);
  }
  info.max_parameter_bytes = query<size_t>(device, CL_DEVICE_MAX_PARAMETER_SIZE);
  info.fp64 = text(CL_DEVICE_EXTENSIONS).find("cl_khr_fp64") != std::string::npos;
  info.dedicated_local_memory =
      query<cl_device_local_mem_type>(device, CL_DEVICE_LOCAL_MEM_TYPE) == CL_LOCAL;
  info.correctly_rounded_divide = (query<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG) &
                                   CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  return info;
}

// Both lists are empty if the query fails, as it does with no driver or on an empty platform.
std::vector<cl::Platform> list_platforms() {
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  return platforms;
}

std::vector<cl::Device> list_devices(const cl::Platform& platform) {
  std::vector<cl::Device> devices;
  platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
  return devices;
}

std::vector<DeviceInfo> discover() {
  const std::vector<cl::Platform> platforms = list_platforms();
  std::vector<DeviceInfo> found;
  for (size_t p = 0; p < platforms.size(); ++p) {
    const std::vector<cl::Device> devices = list_devices(platforms[p]);
    for (size_t d = 0; d < devices.size(); ++d) {
      if (query<cl_bool>(devices[d], CL_DEVICE_AVAILABLE) == 0) continue;
      if (query<cl_bool>(devices[d], CL_DEVICE_COMPILER_AVAILABLE) == 0) continue;
      DeviceInfo& info = found.emplace_back(describe(platforms[p], devices[d]));
      info.platform_index = static_cast<int>(p);
      info.device_index = static_cast<int>(d);
    }
  }
  if (found.empty()) {
    const std::string cause = platforms.empty() ? "no OpenCL driver is installed"
                                                : "the installed OpenCL drivers list no device";
    throw DeviceError(fmt::format("{}. {}", cause, kInstallAdvice), CL_DEVICE_NOT_FOUND);
  }
  const char* choice = std::getenv("CLARRAY_DEVICE");
  order_devices(found, choice != nullptr ? choice : "");
  return found;
}

std::string lower_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

std::string position_of(const DeviceInfo& info) {
  return fmt::format("{}:{}", info.platform_index, info.device_index);
}

std::vector<DeviceInfo>::iterator find_choice(std::vector<DeviceInfo>& devices,
                                              const std::string& choice) {
  const auto exact = std::find_if(devices.begin(), devices.end(), [&](const DeviceInfo& info) {
    return choice == std::to_string(info.rank) || choice == position_of(info);
  });
  // One or two digits are an index and never part of a name; "6490" may be a model number.
  const bool is_index =
      choice.size() <= 2 && choice.find_first_not_of("0123456789") == std::string::npos;
  if (exact != devices.end() || is_index) return exact;
  return std::find_if(devices.begin(), devices.end(), [&](const DeviceInfo& info) {
    return lower_case(info.name + '\n' + info.platform).find(lower_case(choice)) !=
           std::string::npos;
  });
}

}  // namespace

void order_devices(std::vector<DeviceInfo>& devices, std::string_view choice) {
  const auto order = [](const DeviceInfo& info) {
    return std::make_tuple(info.type, -int64_t{info.compute_units} * info.clock_mhz);
  };
  std::stable_sort(devices.begin(), devices.end(),
                   [&](const DeviceInfo& a, const DeviceInfo& b) { return order(a) < order(b); });
  for (size_t i = 0; i < devices.size(); ++i) devices[i].rank = static_cast<int>(i);

  const std::string wanted = trimmed(std::string(choice));
  if (wanted.empty()) return;
  const auto chosen = find_choice(devices, wanted);
  if (chosen == devices.end()) {
    std::string message = fmt::format("CLARRAY_DEVICE={} matches no device. There are:", wanted);
    for (const DeviceInfo& info : devices) {
      message += fmt::format("\n  {} or {}  {} ({})", info.rank, position_of(info), info.name,
                             info.platform);
    }
    throw DeviceError(message, CL_DEVICE_NOT_FOUND);
  }
  std::rotate(devices.begin(), chosen, chosen + 1);
}

const DeviceInfo& device_info(int device) {
  const std::vector<DeviceInfo>& all = devices();
  if (device < 0 || static_cast<size_t>(device) >= all.size()) {
    fail<ValueError>("there is no device {}: ids run from 0 to {}; see `python -m clarray info`",
                     device, all.size() - 1);
  }
  return all[device];
}

cl_device_id device_handle(const DeviceInfo& info) {
  return list_devices(list_platforms().at(info.platform_index)).at(info.device_index).get();
}

}  // namespace runtime

std::string_view name_of(DeviceType type) {
  constexpr std::string_view kNames[] = {"discrete GPU", "integrated GPU", "accelerator", "CPU"};
  return kNames[static_cast<size_t>(type)];
}

const std::vector<DeviceInfo>& devices() {
  // Never destroyed: arrays with static lifetime may outlast it.
  static const auto* const kDevices = new std::vector<DeviceInfo>(runtime::discover());
  return *kDevices;
}

}  // namespace clarray
