// Kernels with work-groups of a fixed size, which a driver may turn down.
#pragma once

#include "clarray/error.h"
#include "engine/command.h"

namespace clarray {

// The driver will not build or launch one kernel, though it may well take another.
class Refusal : public Error {
 public:
  using Error::Error;
};

namespace ops {

// Submits a body that has a core. A kernel's first launch is awaited, so that another can take over
// if it throws Refusal. Its outputs may then hold anything.
void submit_on_trial(std::string_view op, engine::KernelCommand command);

}  // namespace ops
}  // namespace clarray
