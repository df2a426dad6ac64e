#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <unordered_map>

#include "engine/command.h"
#include "engine/faults.h"
#include "engine/plan.h"
#include "runtime/allocation.h"
#include "runtime/context.h"

namespace clarray::engine {

// Runs one device's commands. Its window holds one command, so each is launched as it arrives.
class Engine {
 public:
  static Engine& of(int device);
  explicit Engine(int device);

  const Tuning& tuning() const { return tuning_; }

  // These take commands that `submit` has checked.
  void run(const KernelCommand& command);
  void run(const OpaqueCommand& command);

  // Throws the first fault that a kernel has found since the last call. It waits for the device
  // only if some kernel could have found one.
  void raise_faults();

  // Lends the host a block that is not in use, and refuses commands on it until the last `unmap`.
  std::byte* map(runtime::Block& block);
  void unmap(runtime::Block& block) noexcept;

 private:
  struct Kernel {
    cl::Kernel handle;
    std::atomic<int64_t> group_size{1};
    std::atomic<bool> has_run{false};
  };

  // One pass of a kernel over its work-groups. Only reductions have partial results.
  struct Pass {
    Stage stage;
    int64_t group_size, groups;
    const runtime::Allocation *partials_in, *partials_out;
  };

  Kernel& kernel_for(const Plan& plan);
  void run_passes(const Plan& plan, Kernel& kernel, int64_t group_size);
  void run_in_pieces(const Plan& plan, Kernel& kernel, Pass pass, double steps);
  void launch(const Plan& plan, Kernel& kernel, const Pass& pass);
  void wait_for_room(double steps);
  void collect_fault();

  template <typename Enqueue>
  void enqueue_with_retry(const Enqueue& enqueue);

  // Makes the current queue wait for the block's last use, and gives its buffer.
  cl_mem claim(runtime::Block* block) const;

  int device_;
  runtime::Context& context_;
  Tuning tuning_;
  // Guards all below, each block's queue and mapping, and a kernel from its first argument to its
  // launch. A mapped copy or a compile in CLBlast holds it for long, but `wait_for` never does.
  std::mutex mutex_;
  std::unordered_map<std::string, Kernel> kernels_;  // by Plan::key
  runtime::Block fault_record_;
  Suspects suspects_;
};

}  // namespace clarray::engine
