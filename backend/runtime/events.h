#pragma once

#include <CL/opencl.hpp>

namespace clarray::runtime {

// Throws if the event's command, or one before it, failed.
bool is_done(const cl::Event& event);

// Waits for an event whose queue has been flushed. The interpreter's other threads run meanwhile,
// and its signal handlers may throw or call clarray, so no mutex may be held.
void wait_for(const cl::Event& event);

// In nanoseconds, for a finished event of a queue that keeps times.
int64_t time_of(const cl::Event& event, cl_profiling_info moment);

// Makes every later wait only poll.
void avoid_event_callbacks();

}  // namespace clarray::runtime
