#include "tuner/timing.h"

#include <chrono>

#include "clarray/fusion.h"
#include "runtime/context.h"
#include "runtime/interpreter.h"
#include "runtime/status.h"

namespace clarray::blas {

// `wait_for` would add its polling to the time, and on rusticl clFinish may return at once.
double time_calls(int device, int calls, const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  for (int n = 0; n < calls; ++n) {
    const Array held = work();
    flush(device);
  }
  const runtime::Blocking blocking;
  runtime::check(runtime::Context::of(device).current_queue()->mark().wait(), "clWaitForEvents");
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
}

double least_seconds(int device, const Work& work) {
  constexpr double kMostCalls = 100;
  const double lone = time_calls(device, 1, work);
  const int calls = static_cast<int>(std::min(kLongSeconds / lone, kMostCalls)) + 1;
  return std::min(lone, time_calls(device, calls, work));
}

}  // namespace clarray::blas
