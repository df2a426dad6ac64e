#include "clarray/device.h"
#include "engine/capture/recording.h"
#include "engine/engine.h"
#include "runtime/events.h"
#include "runtime/fork.h"

namespace clarray {

using runtime::Context;

struct Event::State {
  cl::Event event;
  int device;
};

bool Event::done() const {
  runtime::refuse_if_forked();
  return runtime::is_done(state_->event);
}

void Event::synchronize() const {
  runtime::refuse_if_forked();
  runtime::wait_for(state_->event);
}

Stream Stream::create(int device) { return Stream(Context::of(device).lend_queue()); }
Stream Stream::null(int device) { return Stream(Context::of(device).default_queue()); }
Stream Stream::current(int device) { return Stream(Context::of(device).current_queue()); }

void Stream::use() const { Context::of(device()).set_current_queue(queue_); }

int Stream::device() const { return queue_->device(); }

uintptr_t Stream::handle() const {
  engine::interrupt_recording(engine::kLendsQueue);
  engine::Engine& engine = engine::Engine::of(device());
  engine.flush();
  engine.with_launcher([&](engine::Launcher& launcher) { launcher.timeline.prepare(*queue_); });
  return reinterpret_cast<uintptr_t>(queue_->handle().get());
}

Event Stream::record() const {
  engine::interrupt_recording(engine::kWait);
  engine::Engine::of(device()).flush();
  return Event(runtime::share_handles<Event::State>(queue_->mark(), device()));
}

void Stream::wait(const Event& event) const {
  runtime::refuse_if_forked();
  engine::interrupt_recording(engine::kWait);
  if (event.state_->device == device()) {
    queue_->wait(event.state_->event);
  } else {
    event.synchronize();  // OpenCL events do not cross contexts
  }
}

void Stream::synchronize() const {
  record().synchronize();
  engine::Engine::of(device()).raise_faults();
}

void synchronize(int device) {
  engine::interrupt_recording(engine::kWait);
  engine::Engine::of(device).flush();
  Context::of(device).finish();
  engine::Engine::of(device).raise_faults();
}

}  // namespace clarray
