// Compiles kernels, and enqueues launches a piece at a time.
#pragma once

#include <string>
#include <unordered_map>

#include "engine/arguments.h"
#include "engine/launch.h"
#include "engine/timeline.h"
#include "runtime/context.h"

namespace clarray::engine {

struct Kernel {
  cl::Kernel handle;
  int64_t group_size;
  int parts_in_use;  // whose arguments may name buffers
  bool has_run = false;
};

// All but `build` need the engine's lock.
class Launcher {
 public:
  Launcher(int device, const Tuning& tuning);

  // Sets the launch's kernel, if it has been built.
  bool find_kernel(Launch& launch);
  Kernel build(const Launch& launch) const;
  void keep(const Launch& launch, Kernel kernel);
  int64_t kernel_count() const { return static_cast<int64_t>(kernels_.size() + batch_kernels_.size()); }

  // The work of the next piece, in the steps of Tuning::steps_per_launch.
  double next_steps(Launch& launch) const;

  // Enqueues the next piece, and returns whether that was the last. If it throws, it can be called
  // again.
  bool enqueue_next(Launch& launch);

  // Makes `queue` wait for the memory's last use, and gives its buffer.
  static cl_mem claim(runtime::Allocation& allocation, runtime::Queue& queue);
  static cl_mem claim(runtime::Block* block, runtime::Queue& queue);

  runtime::Block fault_record;
  Suspects suspects;
  Timeline timeline;

 private:
  void plan_passes(Launch& launch) const;
  int64_t next_groups(const Launch& launch) const;
  void add_job(Arguments& arguments, const Job& job, const Stage& stage, runtime::Queue* queue);
  void add_batch(Arguments& arguments, const Launch& launch);
  void enqueue_piece(Launch& launch, int64_t groups);

  int device_;
  runtime::Context& context_;
  const Tuning& tuning_;
  std::unordered_map<std::string, Kernel> kernels_, batch_kernels_;  // by Plan::key
};

// Throws ValueError if the host has the memory mapped.
void refuse_if_mapped(const runtime::Allocation& allocation);

}  // namespace clarray::engine
