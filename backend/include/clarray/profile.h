// Which kernels ran on a device, and for how long.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "clarray/device.h"

namespace clarray {

// One launch of a kernel, one transfer or one library call.
struct ProfileEntry {
  std::string name;  // the op, or the fused ops joined by "+"
  int ops;           // that the launch stands for
  int stream;        // numbered from 0, which is the default stream
  int64_t start_ns;  // on the device's clock
  int64_t duration_ns;
};

// Records all that any thread runs on a device, from its construction until `stop`.
class Profile {
 public:
  explicit Profile(int device = current_device());
  Profile(const Profile&) = delete;
  Profile& operator=(const Profile&) = delete;
  ~Profile();

  // Launches the ops that are waiting, and gives the number of entries so far.
  size_t count();

  // Waits for the device. The entries are in the order of their launch.
  std::vector<ProfileEntry> stop();

 private:
  int device_;
  size_t first_;
  bool is_running_ = true;
};

// The moment at which this thread's stream finishes the work that it has been given so far.
class Timestamp {
 public:
  explicit Timestamp(int device = current_device());

  // Waits for both moments, which must be on one device.
  double seconds_since(const Timestamp& start) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace clarray
