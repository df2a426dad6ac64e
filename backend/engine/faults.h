#pragma once

#include <cstdint>

namespace clarray::engine {

// What clarray_fault in kernels/prelude.cl writes. All zero while nothing is wrong.
struct FaultRecord {
  uint32_t kind, unused;
  int64_t value, extent;
};

[[noreturn]] void throw_fault(const FaultRecord& fault);

}  // namespace clarray::engine
