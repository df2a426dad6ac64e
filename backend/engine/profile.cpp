#include "clarray/profile.h"

#include "engine/engine.h"
#include "runtime/fail.h"
#include "runtime/fork.h"

namespace clarray {

using engine::Engine;
using engine::Launcher;

Profile::Profile(int device) : device_(device) {
  flush(device);
  first_ =
      Engine::of(device).with_launcher([](Launcher& launcher) { return launcher.timeline.open(); });
}

Profile::~Profile() {
  if (!is_running_ || runtime::is_forked()) return;
  Engine::of(device_).with_launcher([](Launcher& launcher) { launcher.timeline.close(); });
}

size_t Profile::count() {
  if (!is_running_) fail<ValueError>("the profile has stopped already");
  flush(device_);
  return Engine::of(device_).with_launcher(
      [&](Launcher& launcher) { return launcher.timeline.size() - first_; });
}

std::vector<ProfileEntry> Profile::stop() {
  count();
  runtime::Context::of(device_).finish();
  return Engine::of(device_).with_launcher([&](Launcher& launcher) {
    std::vector<ProfileEntry> entries = launcher.timeline.entries(first_);
    launcher.timeline.close();
    is_running_ = false;
    return entries;
  });
}

}  // namespace clarray
