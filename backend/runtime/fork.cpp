#include "runtime/fork.h"

#include <CL/cl.h>

#include <atomic>

#ifndef _WIN32
#include <pthread.h>
#endif

#include "clarray/error.h"

namespace clarray::runtime {
namespace {

std::atomic<bool> watches{false};
bool forked = false;

}  // namespace

void watch_for_forks() {
  watches = true;
#ifndef _WIN32
  [[maybe_unused]] static const int kOnce = pthread_atfork(nullptr, nullptr, [] { forked = true; });
#endif
}

bool has_called_drivers() { return watches; }

bool is_forked() { return forked; }

void refuse_if_forked() {
  if (!forked) return;
  throw DeviceError(
      "a forked process cannot use OpenCL, because its parent already has; start it with "
      "multiprocessing's 'spawn' method",
      CL_INVALID_CONTEXT);
}

}  // namespace clarray::runtime
