// An OpenCL layer, for tests: the loader puts it between every caller, CLBlast included, and the
// real driver. OPENCL_LAYERS names the built file, and these variables set it up:
//
//   SIMULATOR_PROFILE      a device from profiles.cpp, whose limits it reports and enforces
//   SIMULATOR_LOG          a file to which each broken limit is added; by default, standard error
//   SIMULATOR_BAD_DRIVERS  if set, it lists some unusable platforms before the real ones
//
// tests/python/simulator.py reaches the exported functions.
#pragma once

#include <CL/cl_icd.h>

#include <cstdint>
#include <cstring>
#include <string>
#include <type_traits>

#define SIMULATOR_EXPORT extern "C" __attribute__((visibility("default")))

namespace simulator {

struct Profile {
  const char *key, *name, *vendor;
  cl_device_type type;
  bool unified_memory, dedicated_local_memory;
  bool has_64_bits;  // in addresses, floats and atomics
  cl_uint compute_units, clock_mhz;
  cl_ulong memory, max_allocation, local_memory;
  size_t item_sizes[3];  // the first is also the largest work-group that the device reports
  size_t reported_kernel_group, real_kernel_group;
};

inline constexpr size_t kParameterBytes = 1024;

// Null if SIMULATOR_PROFILE is not set.
const Profile* profile();

// Records a broken limit, and returns `status`.
cl_int refuse(cl_int status, const std::string& reason);

// Each replaces some functions of a table with ones that end by calling those that were there.
void report_limits(cl_icd_dispatch& table);
void enforce_limits(cl_icd_dispatch& table);
void add_bad_drivers(cl_icd_dispatch& table);
void watch_calls(cl_icd_dispatch& table);

// Where a clGet*Info call wants its answer.
struct Reply {
  size_t room;
  void* destination;
  size_t* size;

  cl_int bytes(const void* value, size_t count) const {
    if (destination != nullptr && room < count) return CL_INVALID_VALUE;
    if (destination != nullptr) std::memcpy(destination, value, count);
    if (size != nullptr) *size = count;
    return CL_SUCCESS;
  }
  cl_int text(const char* value) const { return bytes(value, std::strlen(value) + 1); }

  template <typename T>
  cl_int as(std::common_type_t<T> value) const {
    return bytes(&value, sizeof(value));
  }
};

// Fails a call that returns a handle.
inline std::nullptr_t fail_with(cl_int status, cl_int* destination) {
  if (destination != nullptr) *destination = status;
  return nullptr;
}

}  // namespace simulator
