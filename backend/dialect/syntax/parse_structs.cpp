// Structs, classes, unions and enums.
#include "dialect/syntax/parser.h"

namespace clarray::dialect {

// Reads from `struct` or its kin to the end of the body, if there is one, and returns the type's
// name. One that has none is given a name that no source can spell.
const Name* Parser::type_definition(Head* head) {
  const Token& keyword = take();
  TypeDefinition::Kind kind = keyword.text == "union"  ? TypeDefinition::kUnion
                              : keyword.text == "enum" ? TypeDefinition::kEnum
                                                       : TypeDefinition::kStruct;
  const bool is_enum = kind == TypeDefinition::kEnum;
  if (is_enum && (accept("class") || accept("struct"))) kind = TypeDefinition::kScopedEnum;
  const Expression* alignment = nullptr;
  while (attribute(alignment)) continue;

  const auto [known, end] = scan_name(0);
  const bool is_declared = known.kind == NameKind::kType || known.kind == NameKind::kTypeTemplate;
  const bool is_mention = !is_among(peek(end).text, "{ : ; final");
  if (!head || head->storage.is_friend || (is_mention && is_declared)) return name();

  TypeDefinition& definition = definitions_.emplace_back(TypeDefinition{kind, peek().where});
  definition.alignment = alignment;
  definition.name = is_identifier(peek())
                        ? take().text
                        : pool_.emplace_back(fmt::format("(unnamed {})", definitions_.size()));
  if (next_is("<")) definition.specialized_for = template_arguments();
  accept("final");
  Statement* statement = make(Statement::kDefinition, keyword);
  statement->definition = &definition;
  statement->template_parameters = is_mention ? nullptr : head->template_parameters;
  head->definition = statement;

  // A template and its specializations share one table of names.
  Entity& entity = head->home->entries[definition.name];
  if (definition.specialized_for && known.members) entity = known;
  if (!entity.members || entity.kind == NameKind::kNamespace) {
    entity = {statement->template_parameters ? NameKind::kTypeTemplate : NameKind::kType,
              new_scope(nullptr)};
  }
  Names& shared = *entity.members;
  shared.entries[definition.name] = entity;
  shared.type_name = definition.name;

  if (accept(":")) {
    if (!is_enum) fail_at(peek().where, "inheritance is not supported; make the base a member");
    definition.underlying = specifiers();
  }
  if (next_is("{")) {
    definition.has_body = true;
    if (is_enum) {
      enum_body(definition, shared, *head->home);
    } else {
      if (!definition.specialized_for) shared.template_parameters = head->template_parameters;
      struct_body(definition, shared);
    }
    while (attribute(definition.alignment)) continue;
  }
  return &qualified_names_.emplace_back(Name{definition.where, false, {{definition.name}}});
}

void Parser::struct_body(TypeDefinition& definition, Names& members) {
  for (const Names* outer = scope_; outer; outer = outer->parent) {
    if (outer == &members) fail_at(definition.where, "'{}' is inside itself", definition.name);
  }
  const Setting parent(members.parent, scope_);
  const Setting scope(scope_, &members);
  const Setting outer_functions(postponed_, {});
  const Location where = take().where;
  definition.members = declarations_until_brace(Context::kStruct);
  if (!accept("}")) fail_at(where, "this '{{' is never closed");
  for (const Postponed& item : std::exchange(postponed_, {})) {
    const Setting position(position_, item.position);
    scope_ = item.scope;
    function_body(*item.function);
  }
}

void Parser::enum_body(TypeDefinition& definition, Names& members, Names& home) {
  expect("{");
  while (!accept("}")) {
    const Token& name = expect_identifier();
    definition.enumerators.push_back(
        {name.where, name.text, {}, accept("=") ? assignment() : nullptr});
    members.entries[name.text] = {NameKind::kValue};
    if (definition.kind == TypeDefinition::kEnum) home.entries[name.text] = {NameKind::kValue};
    if (!accept(",") && !next_is("}")) fail_expecting("'}'");
  }
}

}  // namespace clarray::dialect
