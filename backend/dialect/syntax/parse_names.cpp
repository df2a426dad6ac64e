// Names, which may be qualified and have template arguments, and what is known of them.
#include "dialect/syntax/parser.h"

namespace clarray::dialect {
namespace {

using NameKind = Parser::NameKind;

bool is_template(NameKind kind) {
  return kind == NameKind::kTemplate || kind == NameKind::kTypeTemplate;
}

}  // namespace

// As in C++, a name before `::` looks past variables.
Parser::Entity Parser::find(std::string_view name, bool is_qualifier) const {
  for (const Names* scope = scope_; scope; scope = scope->parent) {
    const Entity entity = find_member(scope, name);
    if (entity.kind > (is_qualifier ? NameKind::kValue : NameKind::kUndeclared)) return entity;
  }
  return {};
}

Parser::Entity Parser::find_member(const Names* names, std::string_view name) const {
  if (names == nullptr) return {};
  if (const auto found = names->entries.find(name); found != names->entries.end()) {
    return found->second;
  }
  for (const Names* used : names->used) {
    if (const auto found = used->entries.find(name); found != used->entries.end()) {
      return found->second;
    }
  }
  return names == file_ ? find_member(library_, name) : Entity{};
}

Parser::Entity Parser::entity_of(const Name& name) const {
  Entity entity = name.is_rooted ? find_member(file_, name.parts[0].text)
                                 : find(name.parts[0].text, name.parts.size() > 1);
  for (size_t k = 1; k < name.parts.size(); ++k) {
    entity = find_member(entity.members, name.parts[k].text);
  }
  return entity;
}

// What the name at `ahead` stands for, and how far ahead it ends.
std::pair<Parser::Entity, size_t> Parser::scan_name(size_t ahead) const {
  bool is_qualified = peek(ahead).text == "::";
  ahead += is_qualified;
  for (const Names* within = file_;; ++ahead, is_qualified = true) {
    const bool says_template = is_qualified && peek(ahead).text == "template";
    ahead += says_template;
    if (!is_identifier(peek(ahead))) return {{}, ahead};
    const std::string_view text = peek(ahead++).text;
    const Entity entity =
        is_qualified ? find_member(within, text) : find(text, peek(ahead).text == "::");
    if ((says_template || is_template(entity.kind)) && peek(ahead).text == "<") {
      ahead = after_template_arguments(ahead);
    }
    if (peek(ahead).text != "::") return {entity, ahead};
    within = entity.members;
  }
}

// A `>>` that also closes an outer list is not passed.
size_t Parser::after_template_arguments(size_t ahead) const {
  for (int depth = 0; depth <= kMaxNesting;) {
    const Token& token = peek(ahead);
    if (token.kind == Token::kEnd || token.text == ";" || token.text == ")") break;
    if (token.text == ">>" && depth == 1) break;
    depth += (token.text == "<") - (token.text == ">") - 2 * (token.text == ">>");
    ahead = token.text == "(" ? after_brackets(ahead) : ahead + 1;
    if (depth == 0) break;
  }
  return ahead;
}

Name* Parser::name() {
  Name& result = qualified_names_.emplace_back(Name{peek().where});
  result.is_rooted = accept("::");
  const Names* within = file_;
  do {
    if (next_is("operator")) {
      result.parts.push_back({operator_name()});
      break;
    }
    const bool is_qualified = result.is_rooted || !result.parts.empty();
    const bool says_template = is_qualified && accept("template");
    const std::string_view text = expect_identifier().text;
    const Entity entity = is_qualified ? find_member(within, text) : find(text, next_is("::"));
    result.parts.push_back({text});
    if ((says_template || is_template(entity.kind)) && next_is("<")) {
      result.parts.back().arguments = template_arguments();
    }
    within = entity.members;
  } while (accept("::"));
  return &result;
}

// The object's type is not known yet, so a template of that name in any struct decides.
Name* Parser::member_name() {
  Name& result = qualified_names_.emplace_back(Name{peek().where});
  const bool says_template = accept("template");
  const std::string_view text = next_is("operator") ? operator_name() : expect_identifier().text;
  result.parts.push_back({text});
  if (next_is("<") && (says_template || (member_templates_.count(text) != 0 &&
                                         peek(after_template_arguments(0)).text == "("))) {
    result.parts.back().arguments = template_arguments();
  }
  return &result;
}

std::string_view Parser::operator_name() {
  expect("operator");
  const Token& op = peek();
  if (op.kind != Token::kPunctuator || is_among(op.text, ", . :: ? : ; { } ) ] # ## ...")) {
    fail_expecting("an operator that can be overloaded");
  }
  take();
  const std::string_view closer = op.text == "(" ? ")" : op.text == "[" ? "]" : "";
  if (!closer.empty()) expect(closer);
  return pool_.emplace_back(fmt::format("operator{}{}", op.text, closer));
}

Expressions Parser::template_arguments() {
  expect("<");
  Expressions arguments;
  while (!accept_closing_angle()) {
    if (!arguments.empty()) expect(",");
    arguments.push_back(template_argument());
  }
  return arguments;
}

const Expression* Parser::template_argument() {
  const Setting inside(is_in_angles_, true);
  return starts_type_name() ? type_operand() : assignment();
}

bool Parser::accept_closing_angle() {
  if (!next_is(">>")) return accept(">");
  tokens_[position_].text.remove_prefix(1);
  return true;
}

}  // namespace clarray::dialect
