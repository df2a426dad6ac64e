// What the scheduler hands to the launcher.
#pragma once

#include <CL/opencl.hpp>
#include <memory>
#include <string>
#include <vector>

#include "engine/stages.h"
#include "engine/window.h"
#include "runtime/allocation.h"

namespace clarray::engine {

// What is known of one kind of fused kernel.
struct Candidate {
  double credit = 0;        // at 1, it is worth compiling
  uint64_t last_round = 0;  // of the scheduler, in which it was seen
  BodyPtr body;
  bool is_refused = false;  // by the driver
};

// One command, which may stand for several.
struct Job {
  Job(std::shared_ptr<const KernelCommand> work, const Tuning& tuning, const Summation* order)
      : command(std::move(work)), plan(*command, tuning, order), key(plan.key()) {}

  const Array* array(int operand) const { return command->operands[operand].array(); }
  dialect::Passing passing(int operand) const { return command->body->parameters[operand].passing; }

  std::shared_ptr<const KernelCommand> command;
  Plan plan;
  std::string key;
  Commands sources;
  Candidate* candidate = nullptr;  // if it is fused

  // For each operand, the input whose memory it overwrites and then owns, or else -1.
  std::vector<int> donors;

  // In the graph that it was scheduled from.
  CommandSet members, needs;
  std::vector<int> memories;
};

struct Kernel;

// One job, or a batch of jobs with one key. It may take several calls to the driver.
struct Launch {
  const Job& first() const { return *jobs.front(); }
  runtime::Queue& queue() const { return *first().sources.front()->queue; }
  Tape* tape() const { return first().sources.front()->tape.get(); }
  bool is_fused() const { return jobs.size() > 1 || first().sources.size() > 1; }

  // "subtract+exp+sum"
  std::string label() const {
    std::string text;
    for (const auto& source : first().sources)
      text.append(text.empty() ? "" : "+").append(source->op);
    return text;
  }

  std::vector<std::shared_ptr<Job>> jobs;
  int parts = 1;                   // the jobs that its kernel has room for
  Candidate* candidate = nullptr;  // of the batch, or else of the job

  // How far it has got.
  Kernel* kernel = nullptr;
  Stage stage{};
  int64_t group_size = 0;  // until the first stage is planned
  std::shared_ptr<runtime::Allocation> partials_in, partials_out;
  cl::Event backlog;  // to wait for before the next piece
  bool is_being_built = false, is_admitted = false, has_begun = false, has_reclaimed = false;
};

using Launches = std::vector<std::shared_ptr<Launch>>;

}  // namespace clarray::engine
