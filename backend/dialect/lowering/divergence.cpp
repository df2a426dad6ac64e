#include "dialect/lowering/divergence.h"

#include "dialect/syntax/lexer.h"

namespace clarray::dialect {

Divergence::Node Divergence::add_node() {
  dependants_.emplace_back();
  return dependants_.size() - 1;
}

Divergence::Node Divergence::node_of(std::string_view name) {
  const auto [entry, is_new] = names_.try_emplace(std::string(name));
  if (is_new) entry->second = add_node();
  return entry->second;
}

void Divergence::depend(Node node, std::string_view code) {
  while (!code.empty()) {
    const Token token = first_token(code);
    if (token.kind == Token::kName) {
      const Node source = node_of(token.text);
      if (dependants_[source].empty() || dependants_[source].back() != node) depend(node, source);
    }
    code.remove_prefix(token.text.size());
  }
}

bool Divergence::is_divergent() const {
  std::vector<bool> differs(dependants_.size());
  for (std::vector<Node> waiting{kThread}; !waiting.empty();) {
    const Node node = waiting.back();
    waiting.pop_back();
    if (differs[node]) continue;
    differs[node] = true;
    waiting.insert(waiting.end(), dependants_[node].begin(), dependants_[node].end());
  }
  return differs[kBarrier];
}

}  // namespace clarray::dialect
