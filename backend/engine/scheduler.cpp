#include "engine/scheduler.h"

#include "engine/fused_body.h"
#include "engine/memory_plan.h"

namespace clarray::engine {
namespace {

// A kernel is compiled once running its group unfused has cost as much as a compile, or else once
// the group has been seen in this many windows, not counting the times when its bounds were an
// accident.
constexpr double kSightings = 2;

// Beyond this, all candidates are forgotten. Their kernels stay.
constexpr size_t kMostCandidates = 1 << 14;

// A batch takes no more argument bytes than every device of OpenCL's full profile has.
constexpr int kMostParts = 16;
constexpr int64_t kBatchArgumentBytes = 1024;
constexpr int64_t kSharedBytes = 32;  // for a reduction's own arguments

// What a temporary costs for each element: a float32 is stored and loaded.
constexpr double kBytesSaved = 8;

using Jobs = std::vector<std::shared_ptr<Job>>;

}  // namespace

class Scheduler::Round {
 public:
  Round(Scheduler& scheduler, const Commands& commands, const Occasion& occasion)
      : candidates_(scheduler.candidates_),
        tuning_(scheduler.tuning_),
        commands_(commands),
        occasion_(occasion),
        round_(++scheduler.rounds_),
        graph_(commands) {}

  // A fused kernel or a batch holds all its arrays at once, and a group that waits holds its
  // inputs. So each gives way in turn if that needs more memory than the program did.
  Launches run() {
    const bool may_fuse = mode_ != Fusion::kOff && graph_.size() > 1;
    for (const Reach reach : {Reach::kAny, Reach::kConsecutive, Reach::kOne}) {
      if (!may_fuse && reach != Reach::kOne) continue;
      const std::vector<Group> groups = find_groups(graph_, tuning_, reach);
      is_chance_ = is_chance_ || waiting_.any();
      waiting_ = reach == Reach::kAny ? find_waiting(groups) : CommandSet();
      Jobs jobs;
      for (const Group& group : groups) {
        if (!waiting_[group.last]) add_jobs(group, jobs);
      }
      for (const bool batches : {true, false}) {
        if (batches && reach != Reach::kAny) continue;
        Launches launches = order(jobs, batches);
        if (plan_memory(graph_, launches) <= occasion_.spare_bytes || reach == Reach::kOne) {
          return launches;
        }
      }
    }
    return {};
  }

  void keep_waiting(Commands& commands) const {
    size_t kept = 0;
    for (size_t n = 0; n < commands.size(); ++n) {
      if (n >= kWindowSize || waiting_[n]) commands[kept++].swap(commands[n]);
    }
    commands.resize(kept);
  }

 private:
  // The groups that may yet grow, and all that follow from them, unless they crowd the window.
  CommandSet find_waiting(const std::vector<Group>& groups) const {
    CommandSet young;
    for (const Group& group : groups) {
      if (graph_.nodes[group.last].pending->serial > occasion_.due) young |= group.members;
    }
    CommandSet waiting = young;
    for (const Group& group : groups) {
      if ((group.ancestors & young).any()) waiting |= group.members;
    }
    return waiting.count() > kWindowSize / 2 ? CommandSet() : waiting;
  }

  // Null unless a fused kernel, which would save `seconds` now, is worth having.
  Candidate* earn(std::string key, double seconds, bool is_chance, bool is_taped) {
    Candidate& candidate = candidates_[std::move(key)];
    const bool is_sighting = !is_chance && std::exchange(candidate.last_round, round_) != round_;
    candidate.credit +=
        std::max(seconds / tuning_.compile_seconds, is_sighting ? 1 / kSightings : 0);
    const bool is_worthwhile = candidate.credit >= 1 || is_taped || mode_ == Fusion::kAlways;
    return is_worthwhile && !candidate.is_refused ? &candidate : nullptr;
  }

  std::shared_ptr<Job> plain_job(int node) const {
    const std::shared_ptr<Pending>& pending = commands_[node];
    auto job = std::make_shared<Job>(
        std::shared_ptr<const KernelCommand>(pending, &pending->command), tuning_, nullptr);
    job->sources = {pending};
    job->members.set(node);
    job->needs = graph_.nodes[node].needs;
    job->memories.resize(job->plan.operand_count());
    for (size_t n = 0; n < job->memories.size(); ++n) job->memories[n] = graph_.use(node, n).memory;
    return job;
  }

  // Null if the group is to run unfused.
  std::shared_ptr<Job> fused_job(const Group& group) {
    const KernelCommand& last = graph_.command(group.last);
    const double saved =
        static_cast<double>(group.members.count() - 1) *
        (tuning_.launch_seconds +
         kBytesSaved * static_cast<double>(last.shape.product()) / tuning_.bytes_per_second);
    Wiring wiring(graph_, group);
    Candidate* candidate = earn(wiring.key(), saved, is_chance_ || group.is_cut_short,
                                commands_[group.last]->tape != nullptr);
    if (candidate == nullptr) return nullptr;
    if (!candidate->body) candidate->body = wiring.make_body();

    const KernelCommand& measured = graph_.command(std::max(group.with_geometry, group.first));
    std::optional<Plan> plain;
    if (last.reduced) plain.emplace(last, tuning_);
    auto job = std::make_shared<Job>(std::make_shared<KernelCommand>(KernelCommand{
                                         candidate->body, last.shape, std::move(wiring.operands),
                                         last.reduced, false, measured.grid, measured.geometry}),
                                     tuning_, plain ? &plain->summation : nullptr);
    job->candidate = candidate;
    job->members = group.members;
    job->memories = std::move(wiring.memories);
    job->sources.reserve(group.members.count());
    group.for_members([&](int node) {
      job->sources.push_back(commands_[node]);
      job->needs |= graph_.nodes[node].needs & ~group.members;
    });
    return job;
  }

  void add_jobs(const Group& group, Jobs& jobs) {
    if (std::shared_ptr<Job> fused = group.first < group.last ? fused_job(group) : nullptr) {
      jobs.push_back(std::move(fused));
    } else {
      group.for_members([&](int node) { jobs.push_back(plain_job(node)); });
    }
  }

  // The jobs of one batch: 1 unless the job is too small to fill the device.
  int parts_for(const Job& job) const {
    const Plan& plan = job.plan;
    int64_t size = job.command->shape.product();
    job.command->for_arrays([&](size_t, const Array& array, dialect::Passing passing) {
      // A batch takes the memory of all its workspaces at once, and may do so long before their
      // use.
      if (passing == dialect::Passing::kRawOutput && !array.allocation().has_value) {
        size = std::max(size, array.size() * kMostParts);
      }
    });
    const bool is_small = size <= tuning_.busy_items * tuning_.least_steps &&
                          estimate_steps(*job.command) * kMostParts <= tuning_.steps_per_launch;
    if (!is_small || job.sources.front()->runs_alone) return 1;
    if (plan.form == Form::kMapTiles || plan.form == Form::kCore) return 1;
    if (plan.is_reduction() && !takes_one_pass(plan, tuning_)) return 1;
    const int64_t room = std::min(kBatchArgumentBytes, tuning_.parameter_bytes) - kSharedBytes;
    return static_cast<int>(std::clamp<int64_t>(room / plan.argument_bytes, 1, kMostParts));
  }

  // Horizontal fusion: moves into the launch the later jobs that are like its own, and ready.
  void add_batch(Launch& launch, Jobs& jobs, size_t after, const CommandSet& done) {
    const Job& first = launch.first();
    const int parts = after < jobs.size() ? parts_for(first) : 1;
    std::vector<size_t> alike;
    for (size_t n = after; n < jobs.size() && static_cast<int>(alike.size()) + 1 < parts; ++n) {
      const Job* job = jobs[n].get();
      if (job != nullptr && (job->needs & ~done).none() && job->key == first.key &&
          job->sources.front()->queue == &launch.queue() &&
          job->sources.front()->tape.get() == launch.tape() && parts_for(*job) == parts) {
        alike.push_back(n);
      }
    }
    if (alike.empty()) return;
    const double saved = static_cast<double>(alike.size()) * tuning_.launch_seconds;
    Candidate* candidate = earn("batch " + first.key, saved, is_chance_, launch.tape() != nullptr);
    if (candidate == nullptr) return;
    launch.parts = parts;
    launch.candidate = candidate;
    for (const size_t n : alike) launch.jobs.push_back(std::move(jobs[n]));
  }

  // Takes the earliest job that is ready, again and again.
  Launches order(Jobs jobs, bool batches) {
    Launches launches;
    launches.reserve(jobs.size());
    CommandSet done;
    for (size_t oldest = 0; oldest < jobs.size();) {
      size_t next = oldest;
      while (!jobs.at(next) || (jobs[next]->needs & ~done).any()) ++next;
      Launch& launch = *launches.emplace_back(std::make_shared<Launch>());
      launch.candidate = jobs[next]->candidate;
      launch.jobs.push_back(std::move(jobs[next]));
      if (batches) add_batch(launch, jobs, next + 1, done);
      for (const std::shared_ptr<Job>& job : launch.jobs) done |= job->members;
      while (oldest < jobs.size() && !jobs[oldest]) ++oldest;
    }
    return launches;
  }

  std::unordered_map<std::string, Candidate>& candidates_;
  const Tuning& tuning_;
  const Commands& commands_;
  const Occasion& occasion_;
  const uint64_t round_;
  const Fusion mode_ = fusion();
  const Graph graph_;
  CommandSet waiting_;
  bool is_chance_ = occasion_.is_chance;
};

Launches Scheduler::schedule(Commands& commands, const Occasion& occasion) {
  if (candidates_.size() > kMostCandidates) candidates_.clear();
  Round round(*this, commands, occasion);
  Launches launches = round.run();
  round.keep_waiting(commands);
  return launches;
}

}  // namespace clarray::engine
