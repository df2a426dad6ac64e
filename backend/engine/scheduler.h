// Turns a window of commands into launches: drops dead work, fuses, orders and batches.
#pragma once

#include <string>
#include <unordered_map>

#include "clarray/fusion.h"
#include "engine/grouping.h"
#include "engine/launch.h"

namespace clarray::engine {

// Why a window is being scheduled.
struct Occasion {
  uint64_t due;          // a group with a later command may wait for more
  bool is_chance;        // the clock ended this window or the last, so its groups may not recur
  uint64_t spare_bytes;  // that can be allocated without passing eager execution's peak
};

class Scheduler {
 public:
  explicit Scheduler(const Tuning& tuning) : tuning_(tuning) {}

  // Removes from `commands` the dead ones and those that the launches stand for. No earlier launch
  // may be outstanding.
  Launches schedule(Commands& commands, const Occasion& occasion);

 private:
  class Round;

  const Tuning& tuning_;
  uint64_t rounds_ = 0;
  std::unordered_map<std::string, Candidate> candidates_;
};

}  // namespace clarray::engine
