#include "engine/memory_plan.h"

namespace clarray::engine {
namespace {

// Whether a job only reads an operand's memory, and just as it writes `output`: an element at a
// time.
bool is_read_like(const Job& job, int operand, int output) {
  const Dims& shape = job.command->shape;
  for (int n = 0; n < job.plan.operand_count(); ++n) {
    if (job.memories[n] != job.memories[operand]) continue;
    if (!is_element(job.plan.access[n]) || is_written(job.passing(n)) ||
        !is_same_view(*job.array(n), *job.array(output), shape, shape)) {
      return false;
    }
  }
  return true;
}

class MemoryPlan {
 public:
  explicit MemoryPlan(const Graph& graph) : graph_(graph) {
    has_block_.reserve(graph.memories.size());
    for (const Graph::Memory& memory : graph.memories) {
      has_block_.push_back(memory.allocation->block() != nullptr);
    }
  }

  void add(const Launch& launch) {
    for (const std::shared_ptr<Job>& job : launch.jobs) allocate(*job);
    peak_ = std::max(peak_, bytes_);
    for (const std::shared_ptr<Job>& job : launch.jobs) done_ |= job->members;
    for (const std::shared_ptr<Job>& job : launch.jobs) {
      for (const int memory : job->memories) {
        if (memory < 0 || !has_block_[memory] || !dies_within(memory, done_)) continue;
        has_block_[memory] = false;
        bytes_ -= bytes_of(memory);
      }
    }
  }

  int64_t peak() const { return peak_; }

 private:
  int64_t bytes_of(int memory) const {
    return static_cast<int64_t>(graph_.memories[memory].allocation->block_bytes());
  }

  bool dies_within(int number, const CommandSet& commands) const {
    const Graph::Memory& memory = graph_.memories[number];
    return !memory.is_wanted && ((memory.readers | memory.writers) & ~commands).none();
  }

  // Only a block that was there before the job can be handed over.
  void allocate(Job& job) {
    const int count = job.plan.operand_count();
    job.donors.assign(count, -1);
    for (int output = 0; output < count; ++output) {
      if (is_read(job.passing(output)) || has_block_[job.memories[output]]) continue;
      for (int input = 0; input < count && job.donors[output] < 0; ++input) {
        if (can_hand_over(job, input, output)) job.donors[output] = input;
      }
      if (job.donors[output] >= 0) has_block_[job.memories[job.donors[output]]] = false;
    }
    for (int n = 0; n < count; ++n) {
      const int memory = job.memories[n];
      if (memory < 0 || has_block_[memory] || has_donated(job, memory)) continue;
      has_block_[memory] = true;
      if (job.donors[n] < 0) bytes_ += bytes_of(memory);
    }
  }

  static bool has_donated(const Job& job, int memory) {
    return std::any_of(job.donors.begin(), job.donors.end(),
                       [&](int donor) { return donor >= 0 && job.memories[donor] == memory; });
  }

  // The output has no block until the launch is over, so no other job of a batch may share it.
  bool can_hand_over(const Job& job, int input, int output) const {
    const int from = job.memories[input], to = job.memories[output];
    if (from < 0 || !has_block_[from] || bytes_of(from) != bytes_of(to)) return false;
    const Array& result = *job.array(output);
    // A replay keeps the input in the output's own memory from the start.
    if (job.sources.front()->tape &&
        job.array(input)->allocation_bytes() != result.allocation_bytes())
      return false;
    return dies_within(from, done_ | job.members) && is_whole(result) &&
           std::count(job.memories.begin(), job.memories.end(), to) == 1 &&
           is_element(job.plan.access[output]) && is_read_like(job, input, output);
  }

  const Graph& graph_;
  std::vector<bool> has_block_;
  CommandSet done_;
  int64_t bytes_ = 0, peak_ = 0;
};

}  // namespace

uint64_t plan_memory(const Graph& graph, const Launches& launches) {
  MemoryPlan plan(graph);
  for (const std::shared_ptr<Launch>& launch : launches) plan.add(*launch);
  return plan.peak();
}

}  // namespace clarray::engine
