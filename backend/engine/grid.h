// Launches of a whole program with its own grid, as a RawKernel is.
#pragma once

#include <CL/opencl.hpp>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "clarray/array.h"

namespace clarray::engine {

struct GridKernel {
  cl::Kernel handle;
  int device;
  // As the driver reports them. Some launch larger groups than they say.
  size_t most_threads;
  uint64_t local_bytes, private_bytes;
};

// It is cached, and lives as long as the process. `op` names it in CLARRAY_PRINT_KERNELS's output.
const GridKernel& build_grid_kernel(std::string_view op, int device, const std::string& source,
                                    const std::string& entry);

// Like an opaque command, it flushes the window. It reads what it writes, and its arrays may
// overlap.
struct GridCommand {
  // The whole allocation of an array, or a null pointer.
  struct Buffer {
    std::optional<Array> array;
    bool is_written = false;
  };
  struct LocalMemory {
    size_t bytes;
  };
  struct FaultRecord {};
  using Bytes = std::string;

  const GridKernel* kernel;
  std::array<size_t, 3> groups, threads;
  cl_uint axes;  // as get_work_dim() gives them
  std::vector<std::variant<Buffer, LocalMemory, FaultRecord, Bytes>> arguments;
};

void submit(std::string_view op, GridCommand command);

}  // namespace clarray::engine
