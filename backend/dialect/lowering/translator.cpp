// Scopes, the preamble, and the meaning of type names.
#include "dialect/lowering/translator.h"

#include "dialect/lowering/conversions.h"

namespace clarray::dialect {

Translator::Scope::Scope(Translator& translator, const Scope* parent, Symbols symbols)
    : symbols(std::move(symbols)),
      translator_(translator),
      parent_(parent),
      previous_(std::exchange(translator.scope_, this)) {}

const Symbol* Translator::Scope::find(std::string_view name) const {
  for (const Scope* scope = this; scope; scope = scope->parent_) {
    const auto found = scope->symbols.find(name);
    if (found != scope->symbols.end()) return &found->second;
  }
  return nullptr;
}

Translator::Translator(Emitter& out, Symbols types)
    : out_(out), given_types_(*this, nullptr, std::move(types)), file_scope_(*this) {}

void Translator::translate_preamble(const Statements& statements) {
  for (size_t order = 0; order < statements.size(); ++order) {
    const Statement& item = *statements[order];
    if (item.kind == Statement::kVariables) {
      for (const Declarator& declarator : item.declarators) declare_constant(declarator);
    } else if (item.kind != Statement::kFunction) {
      statement(item);
    } else if (item.function->body) {
      overloads_[item.function->name].push_back({item.function, order});
    } else {
      prototypes_.emplace(item.function->name, order);
    }
  }
}

void Translator::declare(std::string_view name, Symbol symbol) {
  if (name.empty()) return;
  const auto [entry, is_new] = scope_->symbols.try_emplace(name, symbol);
  const bool repeats_alias = std::holds_alternative<Type>(symbol) &&
                             std::holds_alternative<Type>(entry->second) &&
                             signature(symbol) == signature(entry->second);
  if (!is_new && !repeats_alias) out_.fail("'{}' is already declared in this scope", name);
}

void Translator::count_operations(size_t count) {
  operations_ += count;
  if (operations_ > kMaxOperations) {
    out_.fail("with its calls inlined, the kernel passes its limit of {} operations",
              kMaxOperations);
  }
}

Type Translator::resolve(const TypeName& name, const Value* deduce_from) {
  Type type = resolve_base(name, deduce_from);
  if (!type.is_pointer()) type.is_const |= name.is_const;
  if (name.is_pointer) {
    if (!type.is_scalar())
      fail_at(name.where, "pointers to '{}' are not supported", describe(type));
    type.form = Type::kPointer;
  }
  if (!name.extents.empty()) resolve_extents(name, type);
  return type;
}

Type Translator::resolve_base(const TypeName& name, const Value* deduce_from) {
  if (name.base == TypeName::kArithmetic) return scalar_type(name.dtype);
  if (name.base == TypeName::kVoid) return {};
  if (name.base == TypeName::kDecltype) {
    Type type = type_of(*name.operand);
    if (type.form == Type::kRawArray || type.form == Type::kIndexer) {
      fail_at(name.where, "the type '{}' cannot be named", describe(type));
    }
    if (type.form == Type::kArray) type.space = Space::kPrivate;
    return type;
  }
  if (name.base == TypeName::kAlias) {
    const Type* type = std::get_if<Type>(scope_->find(name.alias));
    if (!type) fail_at(name.where, "'{}' is not a type here", name.alias);
    return *type;
  }
  if (!deduce_from) fail_at(name.where, "'auto' needs an initializer to take its type from");
  const Type& from = deduce_from->type;
  if (name.is_pointer) return scalar_type(from.dtype, from.is_const);
  return name.is_reference ? from : decayed(from);
}

void Translator::resolve_extents(const TypeName& name, Type& type) {
  if (!type.is_scalar() && type.form != Type::kArray) {
    fail_at(name.where, "arrays of '{}' are not supported", describe(type));
  }
  std::vector<int64_t> extents;
  for (const Expression* extent : name.extents) {
    extents.push_back(extent ? constant_of(*extent, Dtype::kInt64).integer : 0);
    if (extent && extents.back() <= 0) fail_at(extent->where, "an array's size must be positive");
  }
  type.form = Type::kArray;
  type.extents.insert(type.extents.begin(), extents.begin(), extents.end());

  constexpr size_t kMaxDimensions = 8;
  if (type.extents.size() > kMaxDimensions) {
    fail_at(name.where, "an array may have at most {} dimensions", kMaxDimensions);
  }
  int64_t count = 1;
  for (size_t axis = 0; axis < type.extents.size(); ++axis) {
    const int64_t extent = type.extents[axis];
    if (extent == 0 && axis > 0) fail_at(name.where, "only an array's first size may be left out");
    if (extent > kMaxArrayElements / count) {
      fail_at(name.where, "an array may have at most {} elements", kMaxArrayElements);
    }
    count *= std::max<int64_t>(extent, 1);
  }
}

// The expression is not run, so what it would read or assign does not count.
Type Translator::type_of(const Expression& expression) {
  if (expression.kind == Expression::kType) return resolve(*expression.type);
  const OutputFlow flow = out_.function.flow;
  Type type = evaluate(expression).type;
  out_.function.flow = flow;
  return type;
}

Constant Translator::constant_of(const Expression& expression, Dtype dtype) {
  Value value = evaluate(expression);
  out_.where = expression.where;
  if (value.constant && value.type.is_integral()) return *converted(*value.constant, dtype);
  out_.fail("this must be a constant integer");
}

std::string signature(const Symbol& template_argument) {
  if (const Type* type = std::get_if<Type>(&template_argument)) return signature(*type);
  return fmt::format("{};", std::get<Value>(template_argument).constant->integer);
}

}  // namespace clarray::dialect
