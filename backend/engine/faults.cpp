#include "engine/faults.h"

#include "runtime/fail.h"

namespace clarray::engine {
namespace {

// CLARRAY_FAULT_* in kernels/prelude.cl.
enum FaultKind : uint8_t { kIndex = 1, kAssert, kNegativePower };

constexpr std::string_view kWhen = "found on the device, by an op since the last host read";

}  // namespace

void throw_fault(const FaultRecord& fault) {
  switch (fault.kind) {
    case kIndex:
      fail<IndexError>("index {} is out of bounds for size {} ({})", fault.value, fault.extent,
                       kWhen);
    case kNegativePower:
      fail<ValueError>("integers to negative integer powers are not allowed: exponent {} ({})",
                       fault.value, kWhen);
    default:
      fail<AssertionError>("the assert on line {} of a kernel failed ({})", fault.value, kWhen);
  }
}

}  // namespace clarray::engine
