// Finds what a name stands for.
#include <algorithm>

#include "dialect/lowering/builtins.h"
#include "dialect/lowering/conversions.h"
#include "dialect/lowering/memory.h"
#include "dialect/lowering/raw_arrays.h"
#include "dialect/lowering/translator.h"

namespace clarray::dialect {
namespace {

bool is_anything(const Symbol&) { return true; }
bool is_function(const Symbol& symbol) { return std::holds_alternative<Overloads>(symbol); }
bool has_members(const Symbol& symbol) {
  return std::holds_alternative<Type>(symbol) || std::holds_alternative<Template*>(symbol) ||
         std::holds_alternative<Scope*>(symbol);
}

}  // namespace

// The symbols of the nearest scope that has the name, and of the namespaces that are used there.
// The user's file counts as using the built-in names.
std::vector<const Symbol*> Translator::search(const Scope* from, bool is_qualified,
                                              std::string_view name, Filter accepts) {
  std::vector<const Symbol*> found;
  std::vector<const Scope*> used;
  const auto look_in = [&](const Scope& scope) {
    const Symbol* symbol = scope.find_own(name);
    if (symbol && accepts(*symbol)) found.push_back(symbol);
    return symbol && accepts(*symbol);
  };
  for (const Scope* scope = from; scope; scope = is_qualified ? nullptr : scope->parent.get()) {
    const bool is_here = look_in(*scope);
    used.insert(used.end(), scope->used.begin(), scope->used.end());
    if (scope == file_) used.push_back(library_);
    if (scope->is_namespace) {
      for (const Scope* other : std::exchange(used, {})) look_in(*other);
    }
    if (is_here || scope == file_) break;
  }
  return found;
}

// The scope that all but the last part of a qualified name lead to.
const Scope* Translator::qualifier_of(const Name& name) {
  const Scope* scope = name.is_rooted ? file_ : scope_.get();
  for (size_t k = 0; k + 1 < name.parts.size(); ++k) {
    const Name::Part& part = name.parts[k];
    const auto found = search(scope, name.is_rooted || k > 0, part.text, has_members);
    const Symbol* symbol = found.empty() ? nullptr : with_arguments(found[0], part, name.where);
    const Type* type = std::get_if<Type>(symbol);
    if (Scope* const* space = std::get_if<Scope*>(symbol)) {
      scope = *space;
    } else if (type && type->definition) {
      scope = type->definition->scope;
    } else {
      if (is_substituting_) throw SubstitutionFailure{};
      refuse_unsupported(part.text, name.where);
      fail_at(name.where, "'{}' is no namespace, struct or enum", part.text);
    }
  }
  return scope;
}

// Null if it is not declared.
const Symbol* Translator::lookup(const Name& name) {
  const auto found = search(qualifier_of(name), name.is_qualified(), name.last().text, is_anything);
  return found.empty() ? nullptr : with_arguments(found[0], name.last(), name.where);
}

// A template's instance. A function's arguments wait for its call.
const Symbol* Translator::with_arguments(const Symbol* symbol, const Name::Part& part,
                                         Location where) {
  if (!part.arguments || is_function(*symbol)) return symbol;
  Template* source = nullptr;
  if (Template* const* direct = std::get_if<Template*>(symbol)) source = *direct;
  // Inside a template, its name alone is the instance at hand.
  const Type* type = std::get_if<Type>(symbol);
  if (type && type->definition) source = type->definition->scope->origin;
  if (!source) fail_at(where, "'{}' takes no template arguments", part.text);
  return &instantiate(*source, template_arguments(*part.arguments), where);
}

// A function in a namespace or a struct hides the built-in one of its name.
bool Translator::sees_builtin(const Name& function) {
  for (const Scope* scope = qualifier_of(function); scope != file_ && scope != library_;
       scope = scope->parent.get()) {
    if (function.is_qualified() || std::get_if<Overloads>(scope->find_own(function.last().text)))
      return false;
  }
  return true;
}

// Those that the function at hand can see, and those beside the arguments' structs.
Overloads Translator::overloads_of(const Name& name, const std::vector<Value>& arguments) {
  const std::string_view text = name.last().text;
  const size_t here = frame_.overload ? frame_.overload->order : SIZE_MAX;
  Overloads visible;
  const auto add = [&](const Symbol* symbol, const auto& is_wanted) {
    const Overloads* overloads = std::get_if<Overloads>(symbol);
    if (!overloads) return;
    count_operations(overloads->size());
    std::copy_if(overloads->begin(), overloads->end(), std::back_inserter(visible), is_wanted);
  };
  const bool is_operator = starts_with(text, "operator") && text.size() > 8 &&
                           first_token(text.substr(8)).kind == Token::kPunctuator;
  const Scope* from = qualifier_of(name);
  while (is_operator && !name.is_qualified() && !from->is_namespace) from = from->parent.get();
  for (const Symbol* symbol : search(from, name.is_qualified(), text, is_function)) {
    add(symbol, [&](const Overload& overload) {
      // A prototype shows every overload of its name.
      const Scope& scope = *overload.scope;
      const auto prototype = scope.prototypes.find(text);
      return overload.order <= here || scope.owner || &scope == library_ || name.is_qualified() ||
             (prototype != scope.prototypes.end() && prototype->second < here);
    });
  }
  if (name.is_qualified() || std::any_of(visible.begin(), visible.end(), is_method)) return visible;

  std::vector<const Scope*> associated;
  for (const Value& argument : arguments) {
    const Type* type = &argument.type;
    while (type->inner) type = type->inner.get();
    for (const Scope* scope = type->definition ? type->definition->scope : nullptr; scope;
         scope = scope->is_namespace ? nullptr : scope->parent.get()) {
      if (std::count(associated.begin(), associated.end(), scope) == 0) associated.push_back(scope);
    }
    if (type->definition && associated.back() == library_) associated.push_back(file_);
  }
  for (const Scope* scope : associated) {
    add(scope->find_own(text), [&](const Overload& overload) {
      return !scope->owner || overload.function->storage.is_friend;
    });
  }
  return visible;
}

Value Translator::name(const Expression& expression) {
  const Name& written = *expression.name;
  const std::string_view name = written.last().text;
  if (name == "this") {
    if (!frame_.self) out_.fail("'this' is only for member functions");
    return address_of(out_, *frame_.self);
  }
  const Symbol* symbol = lookup(written);
  out_.move_to(expression.where);
  if (symbol) return value_of(*symbol, name);
  if (const std::optional<Constant> constant = builtin_constant(name))
    return out_.literal(*constant);
  if (builtin_arity(name)) return value_of(Overloads{}, name);
  out_.fail("unknown name '{}'", name);
}

Value Translator::value_of(const Symbol& symbol, std::string_view name) {
  if (const Value* value = std::get_if<Value>(&symbol)) return *value;
  if (const auto* index = std::get_if<ElementIndex>(&symbol)) {
    uses_index_ |= index->value.type.form != Type::kIndexer || !index->value.items.empty();
    return index->value;
  }
  if (const auto* field = std::get_if<const Field*>(&symbol)) {
    const Struct* self = frame_.self ? frame_.self->type.definition : nullptr;
    const Field* const* own =
        self ? std::get_if<const Field*>(self->scope->find_own(name)) : nullptr;
    if (!own || *own != *field) out_.fail("'{}' is a field, and needs an object here", name);
    return field_of(out_, *frame_.self, **field);
  }
  if (const auto* pointer = std::get_if<std::shared_ptr<LatePointer>>(&symbol)) {
    settle(**pointer, out_.integer(0));
    return (*pointer)->variable;
  }
  if (const auto* computed = std::get_if<Computed>(&symbol)) {
    const Nested scope(*this, computed->scope);
    const Setting user_where(out_.user_where, out_.user_where);
    return computed_value(*computed->declarator);
  }
  if (const auto* entry = std::get_if<ModuleVariable*>(&symbol)) {
    ModuleVariable& variable = **entry;
    if (!variable.slot) variable.slot = used_variables_++;
    Value place = dereference(out_, point_at(out_, pointer_to(variable.type, Space::kGlobal),
                                             fmt::format("site->variables[{}]", *variable.slot),
                                             std::to_string(leaf_count(variable.type))));
    place.is_in_bounds = true;
    return place;
  }
  if (const auto* unavailable = std::get_if<Unavailable>(&symbol)) {
    out_.fail("'{}' {}", name, unavailable->reason);
  }
  if (is_function(symbol)) out_.fail("'{}' is a function, and can only be called", name);
  out_.fail("'{}' is not a value", name);
}

void Translator::settle(LatePointer& pointer, const Value& first) {
  if (!pointer.declaration.empty()) return;
  Type& type = pointer.variable.type;
  type = with_space_of(type, first);
  pointer.declaration = fmt::format("{} = {}", out_.declaration(type, pointer.variable.code),
                                    zero_of(out_, type).code);
}

// For a const such as threadIdx, which lists a value for each field, only one is worked out.
std::optional<Value> Translator::listed_field(const Expression& object, std::string_view name) {
  const Computed* computed =
      object.kind == Expression::kName ? std::get_if<Computed>(lookup(*object.name)) : nullptr;
  if (!computed || computed->declarator->type.base == TypeName::kAuto) return std::nullopt;
  const Nested scope(*this, computed->scope);
  const Setting user_where(out_.user_where, out_.user_where);
  const Type type = resolve(computed->declarator->type);
  const Expression& list = *computed->declarator->initializer;
  if (!type.is_struct() || type.definition->has_constructors || type.definition->is_union ||
      list.kind != Expression::kList)
    return std::nullopt;
  const std::vector<Field>& fields = type.definition->fields;
  count_operations(fields.size());
  const auto is_number = [](const Field& field) { return field.type.is_scalar(); };
  if (fields.size() != list.operands.size() || fields.size() < 2 ||
      !std::all_of(fields.begin(), fields.end(), is_number))
    return std::nullopt;
  for (size_t k = 0; k < fields.size(); ++k) {
    if (fields[k].name == name) return initialize(fields[k].type, list.operands[k]);
  }
  return std::nullopt;
}

Value Translator::member(const Expression& expression) {
  if (std::optional<Value> field =
          listed_field(*expression.operands[0], expression.name->last().text))
    return std::move(*field);
  Value object = evaluate(*expression.operands[0]);
  out_.move_to(expression.where);
  return member_of(std::move(object), *expression.name);
}

Value Translator::member_of(Value object, const Name& name) {
  const std::string_view text = name.last().text;
  if (!object.type.is_struct()) return builtin_member(out_, object, text);
  require_complete(object.type, out_.where);
  const Symbol* symbol = object.type.definition->scope->find_own(text);
  if (!symbol) out_.fail("'{}' has no member '{}'", describe(unqualified(object.type)), text);
  const auto* field = std::get_if<const Field*>(symbol);
  return field ? field_of(out_, std::move(object), **field) : value_of(*symbol, text);
}

}  // namespace clarray::dialect
