#pragma once

#include "clarray/error.h"
#include "runtime/status.h"

namespace clarray::blas {

// The driver will not build or launch one kernel, though it may well take another.
class Refusal : public Error {
 public:
  using Error::Error;
};

// Calls `launch`, and turns the errors that say so into a Refusal.
template <typename Launch>
void noting_refusal(const Launch& launch) {
  try {
    launch();
  } catch (const CompileError& error) {
    throw Refusal(error.what());
  } catch (const DeviceError& error) {
    if (runtime::is_refused_group(error.status)) throw Refusal(error.what());
    throw;
  }
}

}  // namespace clarray::blas
