// In the generated body, `pN` is parameter N, and `vN` is a result of the member that link N is of.
#include "engine/fused_body.h"

#include <fmt/core.h>

#include <set>

#include "dialect/spelling.h"
#include "runtime/hash.h"

namespace clarray::engine {

using dialect::Passing;
using fmt::format;

Wiring::Wiring(const Graph& graph, const Group& group)
    : reduces_(graph.command(group.last).reduced.has_value()) {
  operands.reserve(group.operands);
  group.for_members([&](int node) { link(graph, node); });
  for (Variable& variable : variables_) store(graph, group, variable);
}

int Wiring::add_parameter(dialect::Parameter parameter, const Operand& operand, int memory) {
  parameters_.push_back(parameter);
  operands.push_back(operand);
  memories.push_back(memory);
  return static_cast<int>(parameters_.size()) - 1;
}

void Wiring::link(const Graph& graph, int node) {
  const KernelCommand& command = graph.command(node);
  bodies_.push_back(command.body.get());
  const size_t first_link = links_.size();
  for (size_t n = 0; n < command.operands.size(); ++n) {
    const Operand& operand = command.operands[n];
    const dialect::Parameter& parameter = command.body->parameters[n];
    const Graph::Use& use = graph.use(node, n);
    if (operand.array() == nullptr || is_raw(parameter.passing) ||
        (command.reduced && is_result(parameter.passing))) {
      links_.push_back({add_parameter(parameter, operand, use.memory), -1, parameter.dtype});
      continue;
    }
    auto variable = std::find_if(variables_.begin(), variables_.end(),
                                 [&](const Variable& known) { return known.place == use.place; });
    if (variable == variables_.end()) variable = variables_.insert(variable, {use.place});
    Link link{-1, static_cast<int>(variable - variables_.begin()), operand.dtype()};
    // Each dtype has its own load, since a float16 held as a float loses a NaN's bits.
    const bool is_loaded =
        variable->loaded_from >= 0 && parameters_[variable->loaded_from].dtype == link.dtype;
    if (is_read(parameter.passing) && !is_loaded && variable->written == nullptr) {
      link.parameter = add_parameter({link.dtype, Passing::kInput}, operand, use.memory);
      variable->loaded_from = link.parameter;
    }
    links_.push_back(link);
  }
  for (size_t n = 0; n < command.operands.size(); ++n) {
    const int variable = links_[first_link + n].variable;
    if (variable >= 0 && is_written(command.body->parameters[n].passing)) {
      variables_[variable].written = command.operands[n].array();
    }
  }
}

// A value stays in its register unless something outside the group can read it.
void Wiring::store(const Graph& graph, const Group& group, Variable& variable) {
  if (variable.written == nullptr) return;
  const int number = graph.places[variable.place].memory;
  const Graph::Memory& memory = graph.memories[number];
  if (!memory.is_wanted && ((memory.readers & ~group.members) >> group.first).none()) return;
  const Dtype dtype = variable.written->dtype();
  const int input = variable.loaded_from;
  if (input >= 0 && !reduces_ && parameters_[input].dtype == dtype) {
    parameters_[input].passing = Passing::kInOut;
    variable.stored_to = input;
  } else {
    variable.stored_to = add_parameter({dtype, reduces_ ? Passing::kTermOutput : Passing::kOutput},
                                       *variable.written, number);
  }
}

std::string Wiring::key() const {
  std::string key;
  key.reserve(32 * bodies_.size());
  const auto add = [&](auto... values) { ((key += static_cast<char>(values)), ...); };
  for (const dialect::Body* body : bodies_) key.append(body->name) += ' ';
  for (const Link& link : links_) add(link.parameter, link.variable, link.dtype);
  for (const Variable& variable : variables_) add(variable.stored_to);
  return key;
}

// Each value is rounded to its array's dtype, just as if it were stored and loaded again.
std::string Wiring::statements() const {
  struct Value {
    std::string code, to_store;
    Dtype dtype;
  };
  std::vector<Value> values(variables_.size());
  std::string code;
  size_t next = 0;
  for (size_t member = 0; member < bodies_.size(); ++member) {
    std::string arguments;
    std::vector<std::pair<int, Value>> results;
    for (const dialect::Parameter& parameter : bodies_[member]->parameters) {
      const std::string result = format("v{}", next);
      const auto [from, variable, dtype] = links_[next++];
      if (variable < 0) {
        if (!is_result(parameter.passing))
          arguments += forward(parameter, format("p{}", from)) + ", ";
        continue;
      }
      Value& value = values[variable];
      if (from >= 0)
        value = {format("{}p{}", is_written(parameters_[from].passing) ? "*" : "", from), "",
                 dtype};
      const std::string input =
          is_read(parameter.passing)
              ? dialect::cast(dialect::reinterpret(value.code, value.dtype, dtype), dtype,
                              parameter.dtype)
              : "0";
      if (is_written(parameter.passing)) {
        code += format("  {} {} = {};\n", dialect::value_type(parameter.dtype), result, input);
        results.push_back({variable,
                           {dialect::cast_output(result, parameter.dtype, dtype, false),
                            dialect::cast_output(result, parameter.dtype, dtype, true), dtype}});
      }
      arguments += (is_written(parameter.passing) ? "&" + result : input) + ", ";
    }
    code += reduces_ && member + 1 == bodies_.size()
                ? format("  a = {}_add(a, {}site);\n", bodies_[member]->name, arguments)
                : format("  {}({}{});\n", bodies_[member]->name, arguments,
                         reduces_ ? "&whole" : "site");
    for (const auto& [variable, value] : results) values[variable] = value;
  }
  for (size_t n = 0; n < variables_.size(); ++n) {
    const int to = variables_[n].stored_to;
    if (to >= 0) code += format("  *p{} = {};\n", to, values[n].to_store);
  }
  return code;
}

BodyPtr Wiring::make_body() const {
  dialect::Body fused{format("fused_{:016x}", runtime::stable_hash(key())), "", parameters_};
  std::set<std::string_view> included;
  for (const dialect::Body* body : bodies_) {
    if (included.insert(body->name).second) fused.source += body->source + "\n";
    fused.uses_index = fused.uses_index || body->uses_index;
    fused.may_fault = fused.may_fault || body->may_fault;
  }
  fused.accumulator_bytes = bodies_.back()->accumulator_bytes;
  fused.accumulator_fields = bodies_.back()->accumulator_fields;
  fused.core = bodies_.front()->core;
  fused.fused_bodies = static_cast<int>(bodies_.size());

  std::string head;
  for (size_t n = 0; n < parameters_.size(); ++n) {
    if (reduces_ && is_result(parameters_[n].passing)) continue;
    head += declare(parameters_[n], format("p{}", n)) + ", ";
  }
  if (!reduces_) {
    fused.source += format("CLARRAY_FLATTEN void {}({}const clarray_site* site) {{\n{}}}\n",
                           fused.name, head, statements());
    return std::make_shared<dialect::Body>(std::move(fused));
  }
  for (const char* part : {"acc", "identity", "combine", "finish"}) {
    fused.source += format("#define {0}_{2} {1}_{2}\n", fused.name, bodies_.back()->name, part);
  }
  fused.source += format(
      "CLARRAY_FLATTEN {0}_acc {0}_add({0}_acc a, {1}const clarray_site* site) {{\n"
      "  const clarray_site whole = {{0, site->size * site->reduce_size, 0, 1, 0}};\n"
      "{2}  return a;\n}}\n",
      fused.name, head, statements());
  return std::make_shared<dialect::Body>(std::move(fused));
}

}  // namespace clarray::engine
