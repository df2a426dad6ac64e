// The memory layout of DLPack 1.0's tensors. The header that systems package is older, and lacks
// the versioned one. tests/python/test_dlpack.py checks these against NumPy's.
#pragma once

#include <cstdint>

namespace clarray::python::dlpack {

inline constexpr uint32_t kMajorVersion = 1;

// The device types that clarray can read. The last two are pinned memory of the host.
inline constexpr int32_t kCpu = 1, kOpenCl = 4, kCudaHost = 3, kRocmHost = 11;

// Each dtype's code, in the order of clarray::Kind.
inline constexpr uint8_t kTypeCodes[] = {6, 1, 0, 2, 5};

// Flags of a versioned tensor.
inline constexpr uint64_t kReadOnly = 1, kIsCopied = 2;

struct Tensor {
  void* data;  // for OpenCL, a cl_mem
  int32_t device_type, device_id;
  int32_t ndim;
  uint8_t type_code, bits;
  uint16_t lanes;
  int64_t* shape;
  int64_t* strides;  // in elements; null means C order
  uint64_t byte_offset;
};

// Each form has a name for its capsule, and another once a consumer has taken over the deleter.
struct Legacy {
  static constexpr const char* kName = "dltensor";
  static constexpr const char* kUsedName = "used_dltensor";

  Tensor tensor;
  void* producer_data;
  void (*deleter)(Legacy*);
};

// With another major version, only the fields up to `deleter` may be used.
struct Versioned {
  static constexpr const char* kName = "dltensor_versioned";
  static constexpr const char* kUsedName = "used_dltensor_versioned";

  uint32_t major, minor;
  void* producer_data;
  void (*deleter)(Versioned*);
  uint64_t flags;
  Tensor tensor;
};

}  // namespace clarray::python::dlpack
