// Scopes, and the declarations that a file, a namespace or a struct holds.
#include "dialect/lowering/translator.h"

#include "dialect/lowering/conversions.h"

namespace clarray::dialect {

Translator::Translator(Emitter& out)
    : out_(out),
      library_(keep_scope(nullptr)),
      file_(keep_scope(library_)),
      scope_(file_->shared_from_this()) {
  library_->is_namespace = file_->is_namespace = true;
  for (const std::string_view name : kLibraryNamespaces) library_->symbols[name] = library_;
}

Scope* Translator::keep_scope(Scope* parent, Symbols symbols) {
  return kept_scopes_.emplace_back(std::make_shared<Scope>(parent, std::move(symbols))).get();
}

void Translator::translate_library(const Statements& statements) {
  const Setting scope(scope_, library_->shared_from_this());
  const Setting where(out_.where, out_.where);
  translate_file(statements);
}

void Translator::translate_file(const Statements& statements) {
  for (const Statement* item : statements) declaration(*item);
}

void Translator::declaration(const Statement& item) {
  const NestingGuard guard(depth_, item.where);
  out_.move_to(item.where);
  count_operations(1);
  if (item.setup) declaration(*item.setup);
  switch (item.kind) {
    case Statement::kFunction:
      return declare_function(*item.function);
    case Statement::kDefinition:
      return define_type(item);
    case Statement::kNamespace:
      return open_namespace(item);
    case Statement::kStaticAssert:
      if (constant_of(*item.expression, Dtype::kBool).is_zero()) out_.fail("static_assert failed");
      return;
    case Statement::kVariables:
    case Statement::kAliases:
      break;
    default:
      return use(item);
  }
  if (item.template_parameters) return declare_template(item.declarators[0].name, item);
  if (item.kind == Statement::kVariables) return declare_variables(item);
  for (const Declarator& alias : item.declarators) {
    if (alias.type.is_reference()) fail_at(alias.where, "aliases of references are not supported");
    declare(alias.name, resolve(alias.type));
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

void Translator::declare_function(const Function& function) {
  const size_t order = ++functions_;
  if (!scope_->symbols.count(function.name) ||
      !std::holds_alternative<Overloads>(scope_->symbols[function.name])) {
    declare(function.name, Overloads{});
  }
  if (function.body) {
    std::get<Overloads>(scope_->symbols[function.name]).push_back({&function, scope_.get(), order});
  } else {
    scope_->prototypes.emplace(function.name, order);
  }
}

void Translator::open_namespace(const Statement& item) {
  const Setting outer(scope_, scope_);
  for (size_t k = 0; item.name && k < item.name->parts.size(); ++k) {
    const std::string_view name = item.name->parts[k].text;
    const Symbol* known = scope_->find_own(name);
    if (!known && scope_.get() == file_) known = library_->find_own(name);
    Scope* const* existing = std::get_if<Scope*>(known);
    Scope* inner = existing ? *existing : keep_scope(scope_.get());
    if (!existing) {
      inner->is_namespace = true;
      inner->prefix = fmt::format("{:.200}{}::", scope_->prefix, name);
      declare(name, inner);
    }
    scope_ = inner->shared_from_this();
  }
  translate_file(item.statements);
}

// `using namespace a`, `using a::b` or `namespace a = b`
void Translator::use(const Statement& item) {
  const Symbol* symbol = lookup(*item.name);
  const std::string_view name = item.name->last().text;
  out_.move_to(item.name->where);
  if (item.kind == Statement::kUsing) {
    if (item.name->is_qualified() && qualifier_of(*item.name) == library_) return;
    if (!symbol) out_.fail("unknown name '{}'", name);
    if (symbol == scope_->find_own(name)) return;
    const Overloads* added = std::get_if<Overloads>(symbol);
    if (!added || !std::get_if<Overloads>(scope_->find_own(name))) return declare(name, *symbol);
    auto& own = std::get<Overloads>(scope_->symbols[name]);
    count_operations(added->size());
    own.insert(own.end(), added->begin(), added->end());
    return;
  }
  Scope* const* target = std::get_if<Scope*>(symbol);
  if (!target) out_.fail("unknown namespace '{}'", name);
  if (item.kind == Statement::kNamespaceAlias) return declare(item.declarators[0].name, *target);
  if (*target != library_) use_namespace(scope_->used, *target, (*target)->used, item.where);
}

void Translator::count_operations(size_t count) {
  operations_ += count;
  if (operations_ > kMaxOperations) {
    out_.fail("with its calls inlined, the kernel passes its limit of {} operations",
              kMaxOperations);
  }
}

// The expression is not run, so what it would read, assign or wait for does not count.
Type Translator::type_of(const Expression& expression) {
  if (expression.kind == Expression::kType) return resolve(*expression.type);
  const Setting aside(out_.function, {});
  return evaluate(expression).type;
}

Constant Translator::constant_of(const Expression& expression, Dtype dtype) {
  const Setting position(out_.function.position, Position::kLater);
  const Value value = to_builtin(evaluate(expression));
  out_.move_to(expression.where);
  if (value.constant && value.type.is_integral()) return *converted(*value.constant, dtype);
  out_.fail("this must be a constant integer");
}

}  // namespace clarray::dialect
