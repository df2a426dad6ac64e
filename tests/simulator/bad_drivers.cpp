// Platforms that cannot be used. They answer queries, and any other call on them crashes, as a call
// of a 1.2 function does on a 1.0 driver.
#include <iterator>

#include "simulator.h"

namespace simulator {
namespace {

// Its address is the handle of both the platform and its one device.
struct Driver {
  const char *platform, *version;
  cl_int device_status;
  const char *device, *profile;
};

Driver drivers[] = {
    {"ATI Stream", "OpenCL 1.0 ATI-Stream", CL_SUCCESS, "Radeon HD 4850", "FULL_PROFILE"},
    {"Clover", "OpenCL 1.1 Mesa", CL_SUCCESS, "AMD CAICOS", "FULL_PROFILE"},
    {"Broken", "OpenCL 3.0", CL_OUT_OF_HOST_MEMORY},
    {"Empty", "OpenCL 3.0", CL_DEVICE_NOT_FOUND},
    {"Silent", "OpenCL 3.0", CL_SUCCESS},
    {"Embedded", "OpenCL 1.2", CL_SUCCESS, "Tiny GPU", "EMBEDDED_PROFILE"},
};

cl_icd_dispatch next;

const Driver* find(const void* handle) {
  for (const Driver& driver : drivers) {
    if (handle == &driver) return &driver;
  }
  return nullptr;
}

cl_int get_platforms(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  constexpr cl_uint kAdded = std::size(drivers);
  cl_uint real = 0;
  next.clGetPlatformIDs(0, nullptr, &real);
  if (count != nullptr) *count = kAdded + real;
  for (cl_uint n = 0; n < kAdded && n < room; ++n) {
    platforms[n] = reinterpret_cast<cl_platform_id>(&drivers[n]);
  }
  if (room <= kAdded) return CL_SUCCESS;
  return next.clGetPlatformIDs(room - kAdded, platforms + kAdded, nullptr);
}

cl_int get_platform_info(cl_platform_id platform, cl_platform_info what, size_t room, void* value,
                         size_t* size) {
  const Driver* driver = find(platform);
  if (driver == nullptr) return next.clGetPlatformInfo(platform, what, room, value, size);
  return Reply{room, value, size}.text(what == CL_PLATFORM_NAME ? driver->platform
                                                                : driver->version);
}

cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint room,
                   cl_device_id* devices, cl_uint* count) {
  const Driver* driver = find(platform);
  if (driver == nullptr) return next.clGetDeviceIDs(platform, type, room, devices, count);
  if (driver->device_status != CL_SUCCESS) return driver->device_status;
  if (count != nullptr) *count = 1;
  if (devices != nullptr) *devices = reinterpret_cast<cl_device_id>(platform);
  return CL_SUCCESS;
}

cl_int get_device_info(cl_device_id device, cl_device_info what, size_t room, void* value,
                       size_t* size) {
  const Driver* driver = find(device);
  if (driver == nullptr) return next.clGetDeviceInfo(device, what, room, value, size);
  if (driver->device == nullptr) return CL_OUT_OF_RESOURCES;
  const Reply reply{room, value, size};
  switch (what) {
    case CL_DEVICE_NAME:
      return reply.text(driver->device);
    case CL_DEVICE_VERSION:
      return reply.text(driver->version);
    case CL_DEVICE_PROFILE:
      return reply.text(driver->profile);
    case CL_DEVICE_TYPE:
      return reply.as<cl_device_type>(CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
      return reply.as<cl_ulong>(1 << 27);
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_ENDIAN_LITTLE:
      return reply.as<cl_bool>(CL_TRUE);
    default:
      return CL_INVALID_VALUE;
  }
}

}  // namespace

void add_bad_drivers(cl_icd_dispatch& table) {
  next = table;
  table.clGetPlatformIDs = get_platforms;
  table.clGetPlatformInfo = get_platform_info;
  table.clGetDeviceIDs = get_devices;
  table.clGetDeviceInfo = get_device_info;
}

}  // namespace simulator
