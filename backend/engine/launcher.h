// Enqueues launches a piece at a time.
#pragma once

#include "engine/arguments.h"
#include "engine/kernels.h"
#include "engine/timeline.h"
#include "runtime/context.h"

namespace clarray::engine {

// Needs the engine's lock.
class Launcher {
 public:
  Launcher(int device, const Tuning& tuning);

  // The work of the next piece, in the steps of Tuning::steps_per_launch.
  double next_steps(Launch& launch) const;

  // Enqueues the next piece, and returns whether that was the last. If it throws, it can be called
  // again.
  bool enqueue_next(Launch& launch);

  // For a kernel whose arguments are set. The event is null unless the timeline is on.
  cl::Event enqueue(const cl::Kernel& kernel, runtime::Queue& queue, size_t items,
                    size_t group_size) const;

  // Call this before a kernel that may write the record, on behalf of a thread.
  void claim_fault_record(runtime::Queue& queue, const std::shared_ptr<FaultInbox>& inbox);

  runtime::Block fault_record;
  Suspects suspects;
  Timeline timeline;

 private:
  void plan_first_stage(Launch& launch) const;
  int64_t next_groups(const Launch& launch) const;
  void add_job(Arguments& arguments, const Job& job, const Stage& stage, runtime::Queue* queue);
  void add_batch(Arguments& arguments, const Launch& launch);
  void place_arrays(Launch& launch);
  void enqueue_piece(Launch& launch, int64_t groups);

  int device_;
  runtime::Context& context_;
  const Tuning& tuning_;
};

}  // namespace clarray::engine
