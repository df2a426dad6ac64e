#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "runtime/discovery.h"

namespace clarray::runtime {

// The one `T(device)` of a device, made on first use. It is never destroyed: a driver may be
// unloaded before static destructors run, and would crash on a release.
template <typename T>
T& per_device(int device) {
  struct Slot {
    std::mutex mutex;
    std::atomic<T*> value{nullptr};
  };
  device_info(device);
  static auto* const kSlots = new std::vector<Slot>(devices().size());
  Slot& slot = (*kSlots)[device];
  if (slot.value == nullptr) {
    const std::lock_guard lock(slot.mutex);
    if (slot.value == nullptr) slot.value = new T(device);
  }
  return *slot.value;
}

}  // namespace clarray::runtime
