// Turns a group of commands into one command, whose body calls each of theirs in turn.
#pragma once

#include <string>
#include <vector>

#include "engine/grouping.h"

namespace clarray::engine {

class Wiring {
 public:
  Wiring(const Graph& graph, const Group& group);

  // Equal for groups whose bodies are equal.
  std::string key() const;
  BodyPtr make_body() const;

  // The fused command's, and the memory in the graph of each.
  std::vector<Operand> operands;
  std::vector<int> memories;

 private:
  // Where one parameter of a member's body gets its value, or puts it.
  struct Link {
    int parameter;  // of the fused body: handed on, or loaded into the variable; else -1
    int variable;   // that holds the current value of a place; else -1
    Dtype dtype;    // of the member's view of that place
  };

  struct Variable {
    int place;
    int loaded_from = -1, stored_to = -1;  // parameters
    const Array* written = nullptr;        // the view that wrote it last
  };

  int add_parameter(dialect::Parameter parameter, const Operand& operand, int memory);
  void link(const Graph& graph, int node);
  void store(const Graph& graph, const Group& group, Variable& variable);
  std::string statements() const;

  std::vector<const dialect::Body*> bodies_;
  std::vector<Link> links_;  // for every parameter of each body in turn
  std::vector<Variable> variables_;
  std::vector<dialect::Parameter> parameters_;
  bool reduces_;
};

}  // namespace clarray::engine
