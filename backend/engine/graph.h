// What the commands in a window read and write, and so which must run, and in what order.
#pragma once

#include <vector>

#include "engine/window.h"
#include "runtime/allocation.h"

namespace clarray::engine {

struct Graph {
  // Covers the first kWindowSize commands.
  explicit Graph(const Commands& commands);

  struct Memory {
    runtime::Allocation* allocation;
    bool is_wanted;  // later, by the program or by a command past those covered
    CommandSet readers, writers;
    int last_place = -1;
  };

  // One way to visit a memory. Commands that share a place touch the same element at the same
  // index, so a value can pass between them in a register.
  struct Place {
    int memory, previous_place;
    const Array* array;
    const Dims* shape;  // null if no other operand can share the place
    CommandSet readers, writers;
    int last_writer = -1;
  };

  // An operand. All are -1 for a scalar.
  struct Use {
    int memory = -1, place = -1;
    int producer = -1;  // the command that last wrote the place, if this reads it
  };

  struct Node {
    const Pending* pending;
    int first_use;
    bool is_live = false;  // something can observe it
    CommandSet needs;      // commands that must come first
    CommandSet barriers;   // those of them that must be in an earlier launch
  };

  int size() const { return static_cast<int>(nodes.size()); }
  const KernelCommand& command(int node) const { return nodes[node].pending->command; }
  const Use& use(int node, size_t operand) const { return uses[nodes[node].first_use + operand]; }

  std::vector<Node> nodes;
  std::vector<Use> uses;
  std::vector<Place> places;
  std::vector<Memory> memories;
};

}  // namespace clarray::engine
