// Turns OpenCL status codes into exceptions.
#pragma once

#include <string_view>

namespace clarray::runtime {

// Throws OutOfMemoryError or DeviceError, naming the call, the code and the likely remedy.
[[noreturn]] void throw_status(int status, std::string_view call);

inline void check(int status, std::string_view call) {
  if (status != 0) throw_status(status, call);
}

// Prints the first line of a message on standard error.
void warn(std::string_view message) noexcept;

// Takes the place of `check` where nothing may be thrown.
void log_failure(int status, std::string_view call) noexcept;

bool is_out_of_memory(int status);

// Whether a launch failed because its work-groups are too large.
bool is_refused_group(int status);

}  // namespace clarray::runtime
