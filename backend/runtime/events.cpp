// clWaitForEvents cannot be interrupted, and some drivers spin a core in it. So a wait polls
// briefly, and then sleeps until the driver's callback. That may come late, so it also polls at
// intervals that are a small part of the time waited so far.
#include "runtime/events.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "runtime/interpreter.h"
#include "runtime/status.h"

namespace clarray::runtime {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::microseconds;

constexpr microseconds kSpin{500};
constexpr Clock::duration kShortestSleep = microseconds{100};
constexpr Clock::duration kLongestSleep = microseconds{20'000};  // and between checks for signals
constexpr int kSleepsPerWait = 128;

std::atomic<bool> uses_callbacks{true};

// Rings for every event. It is never destroyed, since a callback may come during exit.
struct Bell {
  std::mutex mutex;
  std::condition_variable rung;
  uint64_t rings = 0;
};

Bell& bell() {
  static auto* const kBell = new Bell;
  return *kBell;
}

void CL_CALLBACK ring(cl_event /*event*/, cl_int /*status*/, void* /*data*/) {
  const std::lock_guard lock(bell().mutex);
  ++bell().rings;
  bell().rung.notify_all();
}

// Sleeps unless the bell has rung since `heard`, and gives its count of rings.
uint64_t sleep(uint64_t heard, Clock::duration time) {
  std::unique_lock lock(bell().mutex);
  bell().rung.wait_for(lock, time, [&] { return bell().rings != heard; });
  return bell().rings;
}

}  // namespace

void avoid_event_callbacks() { uses_callbacks = false; }

bool is_done(const cl::Event& event) {
  cl_int status = CL_QUEUED;
  check(event.getInfo(CL_EVENT_COMMAND_EXECUTION_STATUS, &status), "clGetEventInfo");
  if (status < 0) throw_status(status, "a command on the device");
  return status == CL_COMPLETE;
}

int64_t time_of(const cl::Event& event, cl_profiling_info moment) {
  cl_ulong time = 0;
  check(event.getProfilingInfo(moment, &time), "clGetEventProfilingInfo");
  return static_cast<int64_t>(time);
}

void wait_for(const cl::Event& event) {
  if (!is_done(event)) {
    const Blocking blocking;
    const Clock::time_point start = Clock::now();
    while (!is_done(event) && Clock::now() - start < kSpin) std::this_thread::yield();
    if (uses_callbacks && !is_done(event)) {
      check(clSetEventCallback(event.get(), CL_COMPLETE, ring, nullptr), "clSetEventCallback");
    }
    Clock::time_point checked = start;
    for (uint64_t heard = 0; !is_done(event);) {
      const Clock::time_point now = Clock::now();
      if (now - checked > kLongestSleep) {
        consult(interpreter().check_signals);
        checked = now;
      }
      heard =
          sleep(heard, std::clamp((now - start) / kSleepsPerWait, kShortestSleep, kLongestSleep));
    }
  }
  // Reading an event's status is no synchronisation point, but this is.
  check(event.wait(), "clWaitForEvents");
}

}  // namespace clarray::runtime
