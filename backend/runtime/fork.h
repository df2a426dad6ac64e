// A driver's threads do not survive a fork, so a child that called it could hang.
#pragma once

#include <memory>

namespace clarray::runtime {

// Call this before the first call to any driver.
void watch_for_forks();

// Whether that has been called, here or in a parent.
bool has_called_drivers();

// Whether this process was forked after that.
bool is_forked();

// Throws DeviceError, naming the remedy, in such a process.
void refuse_if_forked();

// As std::make_shared, for an object that holds OpenCL handles. A forked child never destroys it.
template <typename T, typename... Arguments>
std::shared_ptr<T> share_handles(Arguments&&... arguments) {
  return std::shared_ptr<T>(new T{std::forward<Arguments>(arguments)...}, [](T* object) {
    if (!is_forked()) delete object;
  });
}

}  // namespace clarray::runtime
