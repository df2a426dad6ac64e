// A command is due once it has been seen at two looks. But while the program goes on adding more,
// waiting buys fusion, and costs next to nothing if the work is slight or the device is busy.
#include "engine/lookout.h"

#include <algorithm>
#include <chrono>

#include "engine/stages.h"
#include "runtime/events.h"

namespace clarray::engine {
namespace {

constexpr uint64_t kQuietLooks = 3;    // with no new command: the program is doing something else
constexpr uint64_t kSlightLooks = 16;  // the longest that slight work waits

// A pause in mid-expression, as when the process is pre-empted, leaves a fragment that may never
// recur. So a compile, which takes far longer than this anyway, waits for the rest.
constexpr uint64_t kCompileLooks = 128;

// Of the device's time.
constexpr double kSlightSeconds = 25e-6, kBacklogSeconds = 1e-3, kNegligibleSeconds = 1e-6;

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

void Lookout::add_work(double steps) {
  const double seconds = steps / tuning_.steps_per_second;
  if (seconds > kNegligibleSeconds) busy_until_ = std::max(busy_until_.load(), now()) + seconds;
}

Lookout::Verdict Lookout::look(Window& window) {
  const uint64_t due = std::exchange(last_seen_, window.last_serial());
  quiet_looks_ = last_seen_ == due ? quiet_looks_ + 1 : 0;
  runtime::Queue* queue = nullptr;
  double steps = 0;
  window.edit([&](const Commands& commands) {
    if (commands.empty()) return;
    queue = commands.front()->queue;
    looks_at_oldest_ = std::exchange(oldest_, commands.front()->serial) == commands.front()->serial
                           ? looks_at_oldest_ + 1
                           : 0;
    for (size_t n = 0; n < commands.size() && commands[n]->serial <= due; ++n) {
      steps += estimate_steps(commands[n]->command);
    }
  });
  if (queue == nullptr) {
    mark_ = {};
    return {0, quiet_looks_ == 0};
  }
  const bool may_compile = looks_at_oldest_ >= kCompileLooks;
  if (quiet_looks_ >= kQuietLooks) return {due, true, may_compile};
  const bool is_slight =
      steps < kSlightSeconds * tuning_.steps_per_second && looks_at_oldest_ < kSlightLooks;
  return {is_slight || is_busy(*queue) ? 0 : due, true, may_compile};
}

// A marker tells, but it makes NVIDIA's driver slower at every launch for a while. So the device is
// asked only when the estimate says that it has a backlog.
bool Lookout::is_busy(runtime::Queue& queue) {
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
