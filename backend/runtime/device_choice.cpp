#include "runtime/device_choice.h"

#include <CL/cl.h>

#include <algorithm>
#include <cctype>
#include <tuple>

#include "runtime/fail.h"

namespace clarray::runtime {
namespace {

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

  const std::string wanted = trimmed(choice);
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

std::string trimmed(std::string_view text) {
  constexpr std::string_view kPadding(" \t\0", 3);
  const size_t first = text.find_first_not_of(kPadding);
  if (first == std::string::npos) return "";
  return std::string(text.substr(first, text.find_last_not_of(kPadding) - first + 1));
}

}  // namespace clarray::runtime
