// Declarations of variables, aliases, namespaces and templates.
#include <algorithm>

#include "dialect/syntax/parser.h"

namespace clarray::dialect {

bool Parser::starts_declaration() const {
  return is_among(peek().text, "using static_assert namespace") || starts_type_name();
}

Statements Parser::declarations_until_brace(Context context) {
  Statements statements;
  while (peek().kind != Token::kEnd && !next_is("}")) {
    if (is_among(peek().text, "public private protected") && peek(1).text == ":") {
      position_ += 2;
    } else if (!accept(";")) {
      statements.push_back(declaration(context));
    }
  }
  return statements;
}

const Statement* Parser::declaration(Context context) {
  const NestingGuard guard(depth_, peek().where);
  if (next_is("static_assert")) return static_assertion();
  if (next_is("inline") && peek(1).text == "namespace") {
    fail_at(peek().where, "inline namespaces are not supported");
  }
  if (next_is("namespace") ||
      (next_is("extern") && peek(1).kind == Token::kString && peek(2).text == "{")) {
    if (context != Context::kFile && peek(2).text != "=") fail_expecting("a statement or member");
    return name_space();
  }
  Head head{context, scope_};
  if (!next_is("template")) return declaration_after_template(head);
  if (peek(1).text != "<") {  // an explicit instance, which is made anyway if it is used
    const Statement* nothing = make(Statement::kNamespace, peek());
    while (peek().kind != Token::kEnd && !accept(";")) take();
    return nothing;
  }
  const NameScope scope(*this);
  head.template_parameters = template_parameters();
  if (next_is("template")) fail_at(peek().where, "define this member template inside its struct");
  return declaration_after_template(head);
}

const Statement* Parser::declaration_after_template(Head& head) {
  if (next_is("using")) return using_declaration(head);
  const TypeName base = specifiers(&head);
  if (next_is(";") && (head.definition || head.storage.is_friend)) {
    const TypeDefinition* defined = head.definition ? head.definition->definition : nullptr;
    if (defined && defined->name[0] == '(' && defined->kind <= TypeDefinition::kUnion) {
      fail_at(defined->where, "anonymous structs and unions are not supported; name the member");
    }
    const Token& end = take();
    return defined ? head.definition : make(Statement::kNamespace, end);
  }
  if (!head.storage.is_typedef && starts_function(head.context)) return function(base, head);
  return variables(base, head);
}

// Or the aliases of a `typedef`.
const Statement* Parser::variables(const TypeName& base, const Head& head) {
  const bool are_aliases = head.storage.is_typedef;
  Statement* result = make(are_aliases ? Statement::kAliases : Statement::kVariables, peek());
  result->storage = head.storage;
  result->setup = head.definition;
  result->template_parameters = head.template_parameters;
  do {
    Declarator item = declarator(base, /*needs_name=*/true);
    while (attribute(result->storage.alignment)) continue;
    Entity entity{head.template_parameters ? NameKind::kTemplate : NameKind::kValue};
    if (are_aliases)
      entity = {NameKind::kType, base.name ? entity_of(*base.name).members : nullptr};
    head.home->entries[item.name] = entity;
    if (head.storage.is_constexpr) {
      auto& layers = item.type.layers;
      const auto pointer =
          std::find_if(layers.rbegin(), layers.rend(),
                       [](const TypeName::Layer& layer) { return layer.is_pointer; });
      (pointer == layers.rend() ? item.type.is_const : pointer->is_const) = true;
    }
    if (next_is(":")) fail_at(peek().where, "bit-fields are not supported");
    if (!are_aliases && accept("=")) {
      item.initializer = initializer();
    } else if (!are_aliases && (next_is("(") || next_is("{"))) {
      item.initializer = direct_initializer();
    }
    result->declarators.push_back(std::move(item));
  } while (accept(","));
  expect(";");
  return result;
}

const Statement* Parser::using_declaration(const Head& head) {
  Statement* result = make(Statement::kUsing, take());
  if (peek(1).text == "=") {
    result->kind = Statement::kAliases;
    result->template_parameters = head.template_parameters;
    const Token& alias = expect_identifier();
    take();
    const TypeName type = type_name();
    result->declarators.push_back({alias.where, alias.text, type});
    head.home->entries[alias.text] = {
        head.template_parameters ? NameKind::kTypeTemplate : NameKind::kType,
        type.name ? entity_of(*type.name).members : nullptr};
    expect(";");
    return result;
  }
  if (accept("namespace")) result->kind = Statement::kUsingNamespace;
  refuse_unsupported(peek());
  result->name = name();
  const Entity entity = entity_of(*result->name);
  if (result->kind == Statement::kUsing) {
    if (entity.kind != NameKind::kUndeclared)
      head.home->entries[result->name->last().text] = entity;
  } else if (entity.kind != NameKind::kNamespace) {
    fail_at(result->name->where, "unknown namespace '{}'", result->name->last().text);
  } else if (entity.members != library_) {
    use_namespace(head.home->used, entity.members, entity.members->used, result->where);
  }
  expect(";");
  return result;
}

const Statement* Parser::static_assertion() {
  Statement* result = make(Statement::kStaticAssert, take());
  expect("(");
  result->expression = assignment();
  if (accept(",")) primary();  // the message, which the error shows with its line
  expect(")");
  expect(";");
  return result;
}

// `namespace a::b {`, `namespace a = b`, `namespace {` or `extern "C" {`
const Statement* Parser::name_space() {
  Statement* result = make(Statement::kNamespace, peek());
  if (take().text == "extern") take();
  if (peek(1).text == "=") {
    result->kind = Statement::kNamespaceAlias;
    const Token& alias = expect_identifier();
    take();
    refuse_unsupported(peek());
    result->name = name();
    result->declarators.push_back({alias.where, alias.text});
    scope_->entries[alias.text] = entity_of(*result->name);
    expect(";");
    return result;
  }
  const Setting outer(scope_, scope_);
  const Setting depth(depth_, depth_);
  if (!next_is("{")) {
    Name& path = qualified_names_.emplace_back(Name{peek().where});
    result->name = &path;
    do {
      const Token& part = expect_identifier();
      if (++depth_ > kMaxNesting)
        fail_at(part.where, "nested more than {} levels deep", kMaxNesting);
      path.parts.push_back({part.text});
      Entity entity = find_member(scope_, part.text);
      if (entity.kind != NameKind::kNamespace) entity = {NameKind::kNamespace, new_scope(scope_)};
      scope_->entries[part.text] = entity;
      scope_ = entity.members;
    } while (accept("::"));
  }
  expect("{");
  result->statements = declarations_until_brace(Context::kFile);
  if (!accept("}")) fail_at(result->where, "this '{{' is never closed");
  return result;
}

const TemplateParameters* Parser::template_parameters() {
  TemplateParameters& parameters = template_heads_.emplace_back();
  expect("template");
  expect("<");
  while (!accept_closing_angle()) {
    if (!parameters.empty()) expect(",");
    if (next_is("template")) fail_at(peek().where, "templates as parameters are not supported");
    TemplateParameter parameter;
    const bool is_type = is_among(peek().text, "typename class") && !is_among(peek(2).text, ":: <");
    if (is_type) {
      take();
    } else {
      parameter.value_type = specifiers();
      indirection(*parameter.value_type);
    }
    if (next_is("...")) fail_at(peek().where, "variadic templates are not supported");
    parameter.name = is_identifier(peek())
                         ? take().text
                         : pool_.emplace_back(fmt::format("(parameter {})", parameters.size()));
    declare(parameter.name, is_type ? NameKind::kType : NameKind::kValue);
    if (accept("=")) parameter.fallback = template_argument();
    parameters.push_back(std::move(parameter));
  }
  return &parameters;
}

}  // namespace clarray::dialect
