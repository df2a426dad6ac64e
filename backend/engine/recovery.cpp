// A launch that fails goes back to the window with all that follows it, so nothing is lost, and the
// next flush tries again with whatever the program still wants. If it fails again, its outputs are
// spoiled: so is all that is computed from them, and reading any of that throws.
#include "engine/engine.h"

namespace clarray::engine {
namespace {

using dialect::Passing;

template <typename Visit>
void for_sources(const Launch& launch, Visit visit) {
  for (const std::shared_ptr<Job>& job : launch.jobs) {
    for (const std::shared_ptr<Pending>& source : job->sources) visit(*source);
  }
}

}  // namespace

// A launch that has begun may have changed an array in place, so it can only go on.
void Engine::return_to_window() {
  const auto first = ready_.begin() + (ready_.front()->has_begun ? 1 : 0);
  window_.edit([&](Commands& commands) {
    for (auto launch = first; launch != ready_.end(); ++launch) {
      for (const std::shared_ptr<Job>& job : (*launch)->jobs) {
        commands.insert(commands.end(), job->sources.begin(), job->sources.end());
      }
      (*launch)->jobs.clear();
    }
    std::sort(commands.begin(), commands.end(),
              [](const auto& a, const auto& b) { return a->serial < b->serial; });
  });
  ready_.erase(first, ready_.end());
}

void Engine::abandon(const std::string& reason) {
  for_sources(*ready_.front(), [&](const Pending& source) {
    source.command.for_arrays([&](size_t, const Array& array, Passing passing) {
      if (is_written(passing)) spoil(array.allocation(), reason);
    });
  });
  ready_.pop_front();
  if (!ready_.empty()) return_to_window();  // their plans counted on this one's blocks
}

bool Engine::skip_if_spoiled() {
  const Launch& launch = *ready_.front();
  const runtime::Allocation* spoiled = nullptr;
  for (const std::shared_ptr<Job>& job : launch.jobs) {
    job->command->for_arrays([&](size_t, const Array& array, Passing passing) {
      if (is_read(passing) && array.allocation().is_spoiled) spoiled = &array.allocation();
    });
  }
  if (spoiled == nullptr || launch.has_begun) return false;
  if (launch.is_fused()) {
    for_sources(launch, [](Pending& source) { source.runs_alone = true; });
    return_to_window();
  } else {
    abandon(spoiled->failure);
  }
  return true;
}

// Returns whether the flush can go on.
bool Engine::recover(Lock& lock, const Failure& failure, bool reports) {
  Launch& launch = *ready_.front();
  if (!reports) {
    return_to_window();
    is_stalled_ = true;
    return false;
  }
  if (failure.lacks_memory && !std::exchange(launch.has_reclaimed, true)) {
    lock.unlock();
    reclaim_memory();
    lock = runtime::lock_patiently(mutex_);
    return true;
  }

  // A driver that cannot take a fused kernel may still take its parts. Tests want to hear of it.
  const bool is_new = launch.kernel == nullptr || !launch.kernel->has_run;
  if (launch.is_fused() && is_new && (failure.is_refusal || failure.lacks_memory)) {
    if (failure.is_refusal) launch.candidate->is_refused = true;
    for_sources(launch, [](Pending& source) { source.runs_alone = true; });
    return_to_window();
    if (failure.is_compile_error && fusion() == Fusion::kAlways) failure.report(context_.pool());
    return true;
  }

  if (launch.first().sources.front()->has_failed) {
    abandon(failure.message);
    return true;
  }
  for_sources(launch, [](Pending& source) { source.has_failed = source.runs_alone = true; });
  launch.has_reclaimed = false;
  return_to_window();
  is_stalled_ = true;
  failure.report(context_.pool());
}

// Takes back commands whose own call is about to throw.
Commands Engine::withdraw_if(const std::function<bool(const Pending&)>& is_meant) {
  const Lock lock = runtime::lock_patiently(mutex_);
  if (!ready_.empty()) return_to_window();
  return window_.edit([&](Commands& commands) {
    const auto meant = std::stable_partition(commands.begin(), commands.end(),
                                             [&](const auto& each) { return !is_meant(*each); });
    Commands withdrawn(meant, commands.end());
    commands.erase(meant, commands.end());
    return withdrawn;
  });
}

Commands Engine::withdraw(const Tape& tape) {
  return withdraw_if([&](const Pending& pending) { return pending.tape.get() == &tape; });
}

}  // namespace clarray::engine
