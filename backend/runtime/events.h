#pragma once

#include <CL/opencl.hpp>

namespace clarray::runtime {

// Throws if the event's command, or one before it, failed.
bool is_done(const cl::Event& event);

// Waits for an event whose queue has been flushed. The interpreter's other threads run meanwhile,
// and its signal handlers may throw or call clarray, so no mutex may be held.
void wait_for(const cl::Event& event);

// Makes every later wait only poll.
void avoid_event_callbacks();

}  // namespace clarray::runtime
