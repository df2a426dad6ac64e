// Vertical fusion: which commands can be one kernel.
#pragma once

#include <vector>

#include "engine/graph.h"
#include "engine/tuning.h"

namespace clarray::engine {

// Elementwise commands of one shape that hand values on to each other, and perhaps a reduction
// after them.
struct Group {
  template <typename Visit>
  void for_members(Visit visit) const {
    for (int node = first; node <= last; ++node) {
      if (members[node]) visit(node);
    }
  }

  int first, last;
  CommandSet members;
  CommandSet ancestors;  // all that must run before it or within it
  CommandSet barriers;
  int operands;  // at least as many as its kernel takes
  size_t source_bytes;
  bool can_feed_reduction;
  int with_geometry = -1;     // the one member that may have any
  bool is_cut_short = false;  // by a limit on its size
  bool draws = false;         // random numbers
};

// Which commands a group may have.
enum class Reach : uint8_t {
  kAny,
  kConsecutive,  // so that arrays come and go in the program's order
  kOne,
};

// Every live command is in one group. They are in the order of their last members.
std::vector<Group> find_groups(const Graph& graph, const Tuning& tuning, Reach reach);

}  // namespace clarray::engine
