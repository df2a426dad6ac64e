// Records the ops of a function, and replays them without calling it. docs/capture.md says what a
// recording cannot see.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "clarray/array.h"

namespace clarray {

struct CaptureReport {
  int64_t recordings = 0, replays = 0;  // calls so far

  // Of the plan that was recorded last.
  int64_t ops = 0, launches = 0;
  uint64_t temporary_bytes = 0;

  // Empty unless calls now run eagerly. It completes "The function ...".
  std::string why_eager;
};

// Copies share their plans.
class Captured {
 public:
  using Function = std::function<std::vector<Array>(const std::vector<Array>&)>;

  explicit Captured(Function function);

  // Gives new arrays at each call, as the function does. If the function cannot be replayed, it
  // runs eagerly, and standard error is told why, once.
  std::vector<Array> operator()(const std::vector<Array>& arguments) const;

  CaptureReport report() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

inline Captured capture(Captured::Function function) { return Captured(std::move(function)); }

}  // namespace clarray
