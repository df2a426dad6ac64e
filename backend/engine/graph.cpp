#include "engine/graph.h"

#include <unordered_map>

namespace clarray::engine {
namespace {

using dialect::Passing;

// Calls `visit(array, passing, use)` on each operand of a node that is an array.
template <typename Visit>
void for_arrays(Graph& graph, int node, Visit visit) {
  graph.command(node).for_arrays([&](size_t n, const Array& array, Passing passing) {
    visit(array, passing, graph.uses[graph.nodes[node].first_use + n]);
  });
}

void find_memories(Graph& graph, const Commands& commands) {
  std::unordered_map<const runtime::Allocation*, int> numbers(graph.uses.size());
  graph.memories.reserve(graph.uses.size());
  for (int node = 0; node < graph.size(); ++node) {
    for_arrays(graph, node, [&](const Array& array, Passing, Graph::Use& use) {
      runtime::Allocation* allocation = &array.allocation();
      const auto [entry, is_new] = numbers.try_emplace(allocation, graph.memories.size());
      if (is_new) {
        const bool is_held = allocation->is_held() && !allocation->is_shelved();
        graph.memories.push_back({allocation, is_held || allocation->is_shared});
      }
      use.memory = entry->second;
    });
  }
  for (size_t later = graph.size(); later < commands.size(); ++later) {
    commands[later]->command.for_arrays([&](size_t, const Array& array, Passing) {
      const auto found = numbers.find(&array.allocation());
      if (found != numbers.end()) graph.memories[found->second].is_wanted = true;
    });
  }
}

// From the last command back, so a memory's readers so far are the later ones.
void find_live_nodes(Graph& graph) {
  for (int node = graph.size() - 1; node >= 0; --node) {
    bool is_live = graph.command(node).body->may_fault;
    for_arrays(graph, node, [&](const Array&, Passing passing, const Graph::Use& use) {
      const Graph::Memory& memory = graph.memories[use.memory];
      is_live = is_live || (is_written(passing) && (memory.is_wanted || memory.readers.any()));
    });
    if (!is_live) continue;
    graph.nodes[node].is_live = true;
    for_arrays(graph, node, [&](const Array&, Passing passing, const Graph::Use& use) {
      if (is_read(passing)) graph.memories[use.memory].readers.set(node);
      if (is_written(passing)) graph.memories[use.memory].writers.set(node);
    });
  }
}

int find_place(Graph& graph, int memory, const Array& array, const Dims* shape) {
  int& last = graph.memories[memory].last_place;
  for (int n = last; n >= 0 && shape != nullptr; n = graph.places[n].previous_place) {
    const Graph::Place& place = graph.places[n];
    if (place.shape != nullptr && is_same_view(*place.array, array, *place.shape, *shape)) return n;
  }
  graph.places.push_back({memory, last, &array, shape});
  return last = static_cast<int>(graph.places.size()) - 1;
}

void find_dependencies(Graph& graph, int node) {
  const KernelCommand& command = graph.command(node);
  Graph::Node& self = graph.nodes[node];
  for_arrays(graph, node, [&](const Array& array, Passing passing, Graph::Use& use) {
    const bool is_elementwise =
        !is_raw(passing) && passing != Passing::kResultInput &&
        !(is_written(passing) && (command.reduced || may_repeat_elements(array)));
    use.place = find_place(graph, use.memory, array, is_elementwise ? &command.shape : nullptr);
    if (is_read(passing)) use.producer = graph.places[use.place].last_writer;
    const Graph::Memory& memory = graph.memories[use.memory];
    if (memory.writers.none()) return;
    for (int n = memory.last_place; n >= 0; n = graph.places[n].previous_place) {
      const Graph::Place& place = graph.places[n];
      const CommandSet earlier =
          is_written(passing) ? place.writers | place.readers : place.writers;
      if (earlier.none() || (n != use.place && !may_overlap(*place.array, array))) continue;
      self.needs |= earlier;
      if (n != use.place) self.barriers |= earlier;
    }
  });
  for_arrays(graph, node, [&](const Array&, Passing passing, const Graph::Use& use) {
    Graph::Place& place = graph.places[use.place];
    if (is_read(passing)) place.readers.set(node);
    if (!is_written(passing)) return;
    place.writers.set(node);
    place.last_writer = node;
  });
}

}  // namespace

Graph::Graph(const Commands& commands) {
  int use_count = 0;
  nodes.reserve(commands.size());
  for (size_t n = 0; n < std::min<size_t>(commands.size(), kWindowSize); ++n) {
    nodes.push_back({commands[n].get(), use_count});
    use_count += static_cast<int>(commands[n]->command.operands.size());
  }
  uses.resize(use_count);
  places.reserve(use_count);
  find_memories(*this, commands);
  find_live_nodes(*this);
  // Only the first fault is recorded, so commands that may fault keep their order.
  for (int node = 0, last_suspect = -1; node < size(); ++node) {
    if (nodes[node].is_live) find_dependencies(*this, node);
    if (!command(node).body->may_fault) continue;
    if (last_suspect >= 0) nodes[node].needs.set(last_suspect);
    last_suspect = node;
  }
}

}  // namespace clarray::engine
