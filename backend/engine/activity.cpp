#include "engine/activity.h"

#include <algorithm>
#include <chrono>

#include "runtime/events.h"

namespace clarray::engine {
namespace {

constexpr double kBacklogSeconds = 1e-3;
constexpr double kNegligibleSeconds = 1e-6;  // less than the host takes for a launch

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

void Activity::add(double steps) {
  const double seconds = steps / tuning_.steps_per_second;
  if (seconds > kNegligibleSeconds) busy_until_ = std::max(busy_until_.load(), now()) + seconds;
}

bool Activity::is_busy(runtime::Queue& queue) {
  if (mark_.get() != nullptr) {
    if (!runtime::is_done(mark_)) return true;
    mark_ = {};
    // All the work up to the mark is done, however long it was expected to take.
    const double time = now();
    busy_until_ = time + std::max(busy_until_ - std::max(marked_until_, time), 0.0);
  }
  marked_until_ = busy_until_;
  if (marked_until_ < now() + kBacklogSeconds) return false;
  mark_ = queue.mark();
  return true;
}

}  // namespace clarray::engine
