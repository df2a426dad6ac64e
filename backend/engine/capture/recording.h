// What the rest of clarray tells a recording (recorder.h). With none under way, these do nothing.
//
// Each `reason` completes "The function ...".
#pragma once

#include <memory>
#include <string_view>

#include "engine/capture/counter.h"
#include "engine/command.h"

namespace clarray::engine {

// Whether the calling thread's commands are being put off.
bool is_recording();

inline constexpr std::string_view kHostRead = "reads a device value on the host";
inline constexpr std::string_view kWait = "waits for the device, or uses an event";
inline constexpr std::string_view kLendsQueue = "gives its queue to another library";

// These return whether the recording has taken the command. If it cannot, it is interrupted.
bool record(std::string_view op, const KernelCommand& command);
bool record(std::string_view op, const OpaqueCommand& command);
bool record_upload(const Array& destination, const void* source);

// As Counter::take. A replay takes as many again.
std::pair<uint64_t, uint64_t> take_recorded(const std::shared_ptr<Counter>& counter,
                                            uint64_t count);

// The calling thread does something that a replay would leave out.
void note_unrepeatable(std::string_view reason);

// The same, and it cannot be put off. The commands so far are run, and later ones are not recorded.
void interrupt_recording(std::string_view reason);

// The same, and also on another thread if the recording has this array.
void interrupt_recording(const Array& array, std::string_view reason);

// A scope in which the calling thread's commands run as usual. They must use none of the
// recording's arrays.
class Unrecorded {
 public:
  Unrecorded();
  Unrecorded(const Unrecorded&) = delete;
  Unrecorded& operator=(const Unrecorded&) = delete;
  ~Unrecorded();
};

}  // namespace clarray::engine
