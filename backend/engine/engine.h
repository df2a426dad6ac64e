#pragma once

#include <mutex>
#include <string>
#include <unordered_map>

#include "engine/command.h"
#include "engine/plan.h"
#include "runtime/context.h"

namespace clarray::engine {

// Runs one device's commands. Its window holds one command, so each is launched as it arrives.
class Engine {
 public:
  static Engine& of(int device);
  explicit Engine(int device);

  // These take commands that `submit` has checked.
  void run(const KernelCommand& command);
  void run(const OpaqueCommand& command);

  // Throws the first fault that a kernel has found since the last call. It waits for the device
  // only if some kernel could have found one.
  void raise_faults();

 private:
  struct Kernel {
    cl::Kernel handle;
    int64_t group_size;
  };

  Kernel& kernel_for(const Plan& plan);
  void launch_reduction(const Plan& plan, Kernel& kernel, cl_uint numbers_argument);
  void launch(const Plan& plan, const Stage& stage, Kernel& kernel, cl_uint numbers_argument,
              int64_t groups);
  void order_after_last_use(runtime::Block* block) const;
  runtime::Block& fault_record();

  int device_;
  runtime::Context& context_;
  Tuning tuning_;
  std::mutex mutex_;  // from a kernel's first argument to its launch, and around library calls
  std::unordered_map<std::string, Kernel> kernels_;  // by Plan::key
  runtime::Block fault_record_;
  bool may_have_faulted_ = false;
};

}  // namespace clarray::engine
