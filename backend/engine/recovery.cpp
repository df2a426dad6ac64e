// A launch that fails goes back to the window with all that follows it, so nothing is lost, and the
// next flush tries again with whatever the program still wants. If it fails again, its outputs are
// spoiled: so is all that is computed from them, and reading any of that throws.
#include "engine/recovery.h"

#include <set>

#include "engine/engine.h"
#include "runtime/fail.h"
#include "runtime/status.h"

namespace clarray::engine {
namespace {

using runtime::Allocation;

// Calls `visit(allocation, passing)` on each array of a command.
template <typename Visit>
void for_memory(const KernelCommand& command, Visit visit) {
  for (size_t n = 0; n < command.operands.size(); ++n) {
    const Array* array = command.operands[n].array();
    if (array != nullptr) visit(array->allocation(), command.body->parameters[n].passing);
  }
}

template <typename Visit>
void for_sources(const Launch& launch, Visit visit) {
  for (const std::shared_ptr<Job>& job : launch.jobs) {
    for (const std::shared_ptr<Pending>& source : job->sources) visit(*source);
  }
}

// Whether giving up the first launch would spoil an array that has a value now, such as a weight
// that is to be updated in place.
bool endangers_values(const std::deque<std::shared_ptr<Launch>>& launches, const Commands& later) {
  std::set<const Allocation*> spoiled;
  bool is_first = true, endangers = false;
  const auto follow = [&](const Pending& pending) {
    bool is_lost = is_first;
    for_memory(pending.command, [&](const Allocation& allocation, dialect::Passing passing) {
      is_lost = is_lost || (is_read(passing) && spoiled.count(&allocation) > 0);
    });
    for_memory(pending.command, [&](const Allocation& allocation, dialect::Passing passing) {
      if (!is_lost || !is_written(passing)) return;
      spoiled.insert(&allocation);
      endangers = endangers || (allocation.has_value && allocation.is_held());
    });
  };
  for (const std::shared_ptr<Launch>& launch : launches) {
    for_sources(*launch, follow);
    is_first = false;
  }
  for (const std::shared_ptr<Pending>& pending : later) follow(*pending);
  return endangers;
}

// What OpenCL or clarray said, and OpenCL's status if there is one.
std::pair<std::string, int> describe(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const OutOfMemoryError& error) {
    return {error.what(), CL_OUT_OF_RESOURCES};
  } catch (const CompileError& error) {
    return {error.what(), CL_BUILD_PROGRAM_FAILURE};
  } catch (const DeviceError& error) {
    return {error.what(), error.status};
  } catch (const Error& error) {
    return {error.what(), CL_SUCCESS};
  }
}

}  // namespace

bool lacks_memory(const std::exception_ptr& failure) {
  return describe(failure).second == CL_OUT_OF_RESOURCES;
}

void report(const std::exception_ptr& failure, runtime::Pool& pool) {
  if (!lacks_memory(failure)) std::rethrow_exception(failure);
  const std::string message = describe(failure).first;
  pool.fail_for_room(message.substr(0, message.find(':')));
}

void refuse_if_spoiled(const Array& array) {
  const std::string& failure = array.allocation().failure;
  if (failure.empty()) return;
  throw DeviceError("an array has no value, since an op that it depends on failed: " + failure,
                    CL_INVALID_MEM_OBJECT);
}

void note_written(const Array& array) {
  array.allocation().has_value = true;
  if (!array.allocation().failure.empty() && is_whole(array)) array.allocation().failure.clear();
}

// A launch that has begun may have changed an array in place, so it can only go on.
void Engine::return_to_window() {
  const auto first = ready_.begin() + (ready_.front()->has_begun ? 1 : 0);
  window_.edit([&](Commands& commands) {
    for (auto launch = first; launch != ready_.end(); ++launch) {
      for (const std::shared_ptr<Job>& job : (*launch)->jobs) {
        commands.insert(commands.end(), job->sources.begin(), job->sources.end());
      }
    }
    std::sort(commands.begin(), commands.end(),
              [](const auto& a, const auto& b) { return a->serial < b->serial; });
  });
  for (auto launch = first; launch != ready_.end(); ++launch) (*launch)->jobs.clear();
  ready_.erase(first, ready_.end());
}

void Engine::abandon(const std::string& failure) {
  const std::shared_ptr<Launch> launch = ready_.front();
  for_sources(*launch, [&](const Pending& source) {
    for_memory(source.command, [&](Allocation& allocation, dialect::Passing passing) {
      if (is_written(passing)) allocation.failure = failure;
    });
  });
  ready_.pop_front();
  if (!ready_.empty()) return_to_window();  // their plans counted on this one's blocks
}

bool Engine::skip_if_spoiled() {
  const std::shared_ptr<Launch> launch = ready_.front();
  const std::string* failure = nullptr;
  for (const std::shared_ptr<Job>& job : launch->jobs) {
    for_memory(*job->command, [&](const Allocation& allocation, dialect::Passing passing) {
      if (is_read(passing) && !allocation.failure.empty()) failure = &allocation.failure;
    });
  }
  if (failure == nullptr || launch->has_begun) return false;
  if (launch->is_fused()) {
    for_sources(*launch, [](Pending& source) { source.runs_alone = true; });
    return_to_window();
  } else {
    abandon(*failure);
  }
  return true;
}

// Returns whether the flush can go on.
bool Engine::recover(Lock& lock, const std::exception_ptr& failure, bool reports) {
  const std::shared_ptr<Launch> launch = ready_.front();
  const auto [message, status] = describe(failure);
  if (reports && lacks_memory(failure) && !std::exchange(launch->has_reclaimed, true)) {
    lock.unlock();
    context_.reclaim_memory();
    lock = runtime::lock_patiently(mutex_);
    return true;
  }

  // A driver that cannot take a fused kernel may still take its parts. Tests want to hear of it.
  const bool is_refused = status == CL_BUILD_PROGRAM_FAILURE || runtime::is_refused_group(status);
  const bool is_new = launch->kernel == nullptr || !launch->kernel->has_run;
  if (reports && launch->is_fused() && is_new && is_refused) {
    if (!lacks_memory(failure)) launch->candidate->is_refused = true;
    for_sources(*launch, [](Pending& source) { source.runs_alone = true; });
    return_to_window();
    if (fusion() == Fusion::kAlways && !lacks_memory(failure)) report(failure, context_.pool());
    return true;
  }

  const bool gives_up = reports && launch->first().sources.front()->has_failed &&
                        !(lacks_memory(failure) && window_.edit([&](const Commands& later) {
                          return endangers_values(ready_, later);
                        }));
  if (gives_up) {
    abandon(message);
    return true;
  }
  if (reports) {
    for_sources(*launch, [](Pending& source) { source.has_failed = source.runs_alone = true; });
  }
  launch->has_reclaimed = false;
  return_to_window();
  is_stalled_ = true;
  if (reports) report(failure, context_.pool());
  return false;
}

}  // namespace clarray::engine
