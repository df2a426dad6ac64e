#include "clarray/capture.h"

#include "engine/capture/replayer.h"
#include "runtime/fork.h"
#include "runtime/status.h"

namespace clarray {

struct Captured::State {
  Function function;
  engine::Replayer replayer;
  std::atomic<bool> has_warned{false};
};

Captured::Captured(Function function)
    : state_(runtime::share_handles<State>(std::move(function))) {}

std::vector<Array> Captured::operator()(const std::vector<Array>& arguments) const {
  const auto call = [&](const std::vector<Array>& arrays) {
    return engine::Replayer::Outcome{state_->function(arrays)};
  };
  std::vector<Array> results =
      state_->replayer.call(call, arguments, nullptr, arguments.size()).results;
  if (state_->replayer.has_given_up() && !state_->has_warned.exchange(true)) {
    runtime::warn("a captured function runs eagerly, since it " + report().why_eager);
  }
  return results;
}

CaptureReport Captured::report() const { return state_->replayer.report(); }

}  // namespace clarray
