// Turns the source of a RawKernel, in CUDA C or OpenCL C, into a program for the driver.
//
// Every function throws CompileError, with the user's own line, for source that it cannot take.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "clarray/dtype.h"
#include "dialect/options.h"

namespace clarray::dialect {

struct RawSource {
  std::string code;
  Options options;
};

struct RawTarget {
  bool has_fp64 = true;
  std::string extensions;  // the device's, with spaces between them
};

struct RawParameter {
  enum Kind : uint8_t { kPointer, kNumber, kStruct, kLocalMemory };

  Kind kind;
  std::string name, type;      // as the user wrote them
  std::optional<Dtype> dtype;  // of the numbers that it holds or points at, if all have one
  bool points_at_struct = false;
  bool is_written = false;
  int64_t size = 1;  // of the value, or of what it points at; 0 if only the driver knows
  int64_t alignment = 1;
  int64_t position = 0;  // in CUDA C, among the packed bytes
};

// A __device__ or __constant__ variable.
struct RawVariable {
  std::string name;
  int64_t size;
  std::string initial_bytes;  // the rest are zero
};

// In OpenCL C, the kernel takes its own parameters and then each pointer's offset in bytes, as a
// ulong. In CUDA C the source follows kernels/prelude.cl, and the kernel takes
//   - a buffer for each pointer, and then for each variable
//   - the fault record, if it may fault
//   - the dynamic shared memory, if it has any
//   - the packed bytes: a long that counts the dynamic shared bytes, and each parameter's value at
//     its position. That of a pointer is two longs: its offset in bytes, and its length.
struct RawProgram {
  bool is_cuda = false;
  std::string source, entry;
  std::vector<RawParameter> parameters;
  std::vector<RawVariable> variables;
  int64_t packed_bytes = 0;
  int64_t shared_bytes = 0;   // static
  int64_t private_bytes = 0;  // of each thread's arrays and structs, at most
  bool may_fault = false;
  bool has_dynamic_shared = false;
};

// The source is CUDA C if the word `__global__` is left in it after preprocessing.
bool is_cuda(const RawSource& source, std::string_view label);

// `name` is a kernel's, such as `scale` or `ops::scale<float>`.
RawProgram translate_cuda(const RawSource& source, std::string_view name, const RawTarget& target);
RawProgram adapt_opencl(const RawSource& source, std::string_view name, const RawTarget& target);

// All the variables of a source in CUDA C, which this also checks as far as it can without a
// kernel.
std::vector<RawVariable> variables_of(const RawSource& source, std::string_view label,
                                      const RawTarget& target);

}  // namespace clarray::dialect
