// Finds whether the threads of a block may part ways around a barrier.
//
// It is a graph of what depends on what. Its nodes are the names in the generated code, each of
// which is unique, and the branches and loops. A load is taken to give all threads the same value
// if they read the same address. Any doubt counts as divergence, which costs only time.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace clarray::dialect {

class Divergence {
 public:
  using Node = size_t;
  static constexpr Node kThread = 0;   // what differs between threads
  static constexpr Node kBarrier = 1;  // whether a thread reaches one
  static constexpr Node kNothing = 2;

  Node add_node();
  Node node_of(std::string_view name);
  void depend(Node node, Node source) { dependants_[source].push_back(node); }
  void depend(Node node, std::string_view code);  // on each name in it

  bool is_divergent() const;

 private:
  std::unordered_map<std::string, Node> names_{{"get_local_id", kThread}};
  std::vector<std::vector<Node>> dependants_{3};
};

}  // namespace clarray::dialect
