#include <chrono>
#include <future>

#include "clarray/profile.h"
#include "engine/capture/recording.h"
#include "engine/engine.h"
#include "runtime/events.h"
#include "runtime/fail.h"
#include "runtime/fork.h"
#include "runtime/status.h"

namespace clarray {
namespace {

// The times on Apple's events are many times too short, or zero.
bool has_wrong_clock(const DeviceInfo& device) {
  return (device.platform + device.name).find("Apple") != std::string::npos;
}

void CL_CALLBACK read_host_clock(cl_event /*event*/, cl_int /*status*/, void* data) {
  const std::unique_ptr<std::promise<int64_t>> time(static_cast<std::promise<int64_t>*>(data));
  const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
  time->set_value(now.count());
}

std::shared_future<int64_t> host_time_at(const cl::Event& event) {
  auto time = std::make_unique<std::promise<int64_t>>();
  std::shared_future<int64_t> future = time->get_future();
  runtime::check(clSetEventCallback(event.get(), CL_COMPLETE, read_host_clock, time.get()),
                 "clSetEventCallback");
  static_cast<void>(time.release());  // to the callback
  return future;
}

}  // namespace

struct Timestamp::State {
  int64_t nanoseconds() const {
    runtime::wait_for(event);
    if (host_time.valid()) return host_time.get();
    const int64_t time = runtime::time_of(event, CL_PROFILING_COMMAND_END);
    if (time != 0) return time;
    fail<NotImplementedError>("{} gives events no times; synchronize, and use the host's clock",
                              devices()[device].name);
  }

  cl::Event event;
  int device;
  std::shared_future<int64_t> host_time;
};

Timestamp::Timestamp(int device) {
  engine::interrupt_recording(engine::kWait);
  engine::Engine& engine = engine::Engine::of(device);
  engine.flush();
  runtime::Context& context = runtime::Context::of(device);
  runtime::Queue& queue = *context.current_queue();
  if (has_wrong_clock(context.info())) {
    const cl::Event event = queue.mark();
    state_ = runtime::share_handles<State>(event, device, host_time_at(event));
  } else {
    state_ = runtime::share_handles<State>(
        engine.with_launcher([&](engine::Launcher&) { return queue.mark_with_time(); }), device);
  }
}

double Timestamp::seconds_since(const Timestamp& start) const {
  runtime::refuse_if_forked();
  if (state_->device != start.state_->device) {
    fail<ValueError>("times on devices {} and {} cannot be compared, since their clocks differ",
                     start.state_->device, state_->device);
  }
  return static_cast<double>(state_->nanoseconds() - start.state_->nanoseconds()) * 1e-9;
}

}  // namespace clarray
