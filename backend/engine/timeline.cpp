#include "engine/timeline.h"

#include "runtime/events.h"

namespace clarray::engine {
namespace {

using runtime::time_of;

// Beyond this many, the times are read and the events released, since drivers have few.
constexpr size_t kMostEvents = 1024;

}  // namespace

size_t Timeline::open() {
  ++open_profiles_;
  return size();
}

void Timeline::close() {
  if (--open_profiles_ > 0) return;
  finished_ = {};
  running_.clear();
}

void Timeline::prepare(runtime::Queue& queue) {
  queue.set_timed(is_on());
  if (running_.size() > kMostEvents) collect();
}

void Timeline::add(std::string name, int ops, const runtime::Queue& queue, cl::Event after,
                   cl::Event event) {
  running_.push_back({{std::move(name), ops, queue.number()}, std::move(after), std::move(event)});
}

void Timeline::collect() {
  for (; !running_.empty() && runtime::is_done(running_.front().event); running_.pop_front()) {
    auto& [entry, after, event] = running_.front();
    entry.start_ns = after.get() != nullptr ? time_of(after, CL_PROFILING_COMMAND_END)
                                            : time_of(event, CL_PROFILING_COMMAND_START);
    entry.duration_ns =
        std::max<int64_t>(time_of(event, CL_PROFILING_COMMAND_END) - entry.start_ns, 0);
    finished_.push_back(std::move(entry));
  }
}

std::vector<ProfileEntry> Timeline::entries(size_t first) {
  collect();
  return {finished_.begin() + static_cast<ptrdiff_t>(std::min(first, finished_.size())),
          finished_.end()};
}

}  // namespace clarray::engine
