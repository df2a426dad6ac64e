// Template arguments, their deduction, and the instances of structs, aliases and variables.
#include <algorithm>

#include "dialect/lowering/conversions.h"
#include "dialect/lowering/translator.h"

namespace clarray::dialect {
namespace {

std::string describe(const Symbol& argument) {
  if (const Type* type = std::get_if<Type>(&argument)) return describe(*type);
  return std::to_string(std::get<Value>(argument).constant->integer);
}

bool is_parameter(const Name* name, const TemplateParameters& parameters, size_t first = 0) {
  return name && std::any_of(parameters.begin() + first, parameters.end(),
                             [&](const TemplateParameter& item) { return name->is(item.name); });
}

int specificity(const Expression& argument, const TemplateParameters& parameters) {
  constexpr int kValue = 64;
  if (argument.kind == Expression::kType) return specificity(*argument.type, parameters);
  return argument.kind == Expression::kName && is_parameter(argument.name, parameters) ? 0 : kValue;
}

}  // namespace

int specificity(const TypeName& type, const TemplateParameters& parameters) {
  constexpr int kPlainType = 1024;
  const int own = 2 * static_cast<int>(type.layers.size()) +
                  (type.is_const && (type.is_reference() || !type.layers.empty()));
  if (is_parameter(type.name, parameters)) return own;
  if (!type.name || !type.name->last().arguments) return own + kPlainType;
  int inner = 0;
  for (const Expression* argument : *type.name->last().arguments) {
    inner += specificity(*argument, parameters) / 2;
  }
  return own + 2 + std::min(inner, kPlainType - 2);
}

bool is_same_argument(const Symbol& a, const Symbol& b) {
  const Type* p = std::get_if<Type>(&a);
  const Type* q = std::get_if<Type>(&b);
  if (!p && !q) return signature(a) == signature(b);
  return p && q && p->is_const == q->is_const && p->is_volatile == q->is_volatile &&
         is_same(*p, *q);
}

std::string signature(const Symbol& template_argument) {
  if (const Type* type = std::get_if<Type>(&template_argument)) return signature(*type);
  return fmt::format("={};", std::get<Value>(template_argument).constant->integer);
}

bool Translator::Deduction::is_open(const Name* name) const {
  return is_parameter(name, parameters, given);
}

void Translator::declare_template(std::string_view name, const Statement& item) {
  const bool specializes = item.definition && item.definition->specialized_for;
  const Symbol* known =
      specializes ? lookup({item.where, false, {{name}}}) : scope_->find_own(name);
  Template* const* existing = std::get_if<Template*>(known);
  if (specializes) {
    if (!existing || !(*existing)->primary->definition)
      out_.fail("'{}' is not a template of a struct", name);
    if (item.definition->has_body) (*existing)->specializations.push_back(&item);
    return;
  }
  const TypeDefinition* earlier = existing ? (*existing)->primary->definition : nullptr;
  if (earlier && item.definition && !(earlier->has_body && item.definition->has_body)) {
    if (item.definition->has_body) (*existing)->primary = &item;
    return;
  }
  kept_scopes_.push_back(scope_);
  declare(name, &templates_.emplace_back(Template{name, &item, scope_.get()}));
}

std::vector<Symbol> Translator::template_arguments(const Expressions& written) {
  std::vector<Symbol> arguments;
  for (const Expression* argument : written) {
    if (argument->kind != Expression::kType) {
      arguments.emplace_back(out_.literal(constant_of(*argument, Dtype::kInt64)));
    } else if (argument->type->is_reference()) {
      fail_at(argument->where, "references as template arguments are not supported");
    } else {
      arguments.emplace_back(resolve(*argument->type));
    }
  }
  return arguments;
}

// Declares each parameter in the current scope: as given, as deduced, or by its default.
bool Translator::bind(const TemplateParameters& parameters, const std::vector<Symbol>& given,
                      const Symbols& deduced) {
  if (given.size() > parameters.size()) return false;
  for (size_t k = 0; k < parameters.size(); ++k) {
    const TemplateParameter& parameter = parameters[k];
    const auto found = deduced.find(parameter.name);
    if (k >= given.size() && found == deduced.end() && !parameter.fallback) return false;
    Symbol bound = k < given.size()         ? given[k]
                   : found != deduced.end() ? found->second
                                            : template_arguments({parameter.fallback})[0];
    if (std::holds_alternative<Value>(bound) != parameter.value_type.has_value()) return false;
    if (parameter.value_type) {
      const Type type = resolve(*parameter.value_type, &std::get<Value>(bound));
      if (type.is_integral()) {
        bound = convert(out_, std::get<Value>(bound), type);
      } else if (!type.is_pointer() || !is_null_constant(std::get<Value>(bound))) {
        fail_at(parameter.value_type->where, "a template takes only types and integers");
      }
    }
    declare(parameter.name, std::move(bound));
  }
  return true;
}

// Binds what it can by laying the first `layers` of a pattern over a type. It is false only where
// two findings disagree: whether the type fits is checked afterwards.
bool Translator::deduce(const TypeName& pattern, size_t layers, const Type& actual,
                        Deduction& deduction) {
  count_operations(1 + deduction.parameters.size());
  if (layers > 0) {
    const TypeName::Layer& layer = pattern.layers[layers - 1];
    if (actual.form != (layer.is_pointer ? Type::kPointer : Type::kArray)) return true;
    return (!layer.extent ||
            deduce(*layer.extent, out_.literal({Dtype::kInt64, actual.extent}), deduction)) &&
           deduce(pattern, layers - 1, actual.target(), deduction);
  }
  if (!pattern.name) return true;
  if (deduction.is_open(pattern.name)) {
    Type bound = actual;
    bound.is_const &= !pattern.is_const;
    bound.is_volatile &= !pattern.is_volatile;
    return is_same_argument(
        deduction.bound.try_emplace(pattern.name->last().text, bound).first->second, bound);
  }
  const std::optional<Expressions>& written = pattern.name->last().arguments;
  if (!written || !actual.is_struct()) return true;
  const Scope& instance = *actual.definition->scope;
  if (!instance.origin || instance.origin->name != pattern.name->last().text) return true;
  for (size_t k = 0; k < std::min(written->size(), instance.arguments.size()); ++k) {
    if (!deduce(*(*written)[k], instance.arguments[k], deduction)) return false;
  }
  return true;
}

bool Translator::deduce(const Expression& pattern, const Symbol& actual, Deduction& deduction) {
  const NestingGuard guard(depth_, pattern.where);
  if (const Type* type = std::get_if<Type>(&actual)) {
    return pattern.kind != Expression::kType ||
           deduce(*pattern.type, pattern.type->layers.size(), *type, deduction);
  }
  return pattern.kind != Expression::kName || !deduction.is_open(pattern.name) ||
         is_same_argument(
             deduction.bound.try_emplace(pattern.name->last().text, actual).first->second, actual);
}

bool Translator::deduce_from_argument(const TypeName& pattern, const Value& argument,
                                      Deduction& deduction) {
  if (!argument.type.is_object()) return true;
  const size_t layers = pattern.layers.size();
  if (pattern.is_reference()) return deduce(pattern, layers, argument.type, deduction);
  const Type actual = argument.decayed();
  // A parameter that is written as an array is a pointer.
  if (layers > 0)
    return !actual.is_pointer() || deduce(pattern, layers - 1, actual.target(), deduction);
  return deduce(pattern, 0, actual, deduction);
}

const Symbol& Translator::instantiate(Template& source, const std::vector<Symbol>& given,
                                      Location where) {
  const NestingGuard guard(depth_, where);
  const Statement& primary = *source.primary;
  const Nested scope(*this, source.scope);
  if (!bind(*primary.template_parameters, given, {})) {
    fail_at(where, "these are not the arguments that the template '{}' takes", source.name);
  }
  std::vector<Symbol> arguments;
  std::vector<std::string> spellings;
  std::string key;
  for (const TemplateParameter& parameter : *primary.template_parameters) {
    key += signature(arguments.emplace_back(scope_->symbols.at(parameter.name)));
    spellings.push_back(describe(arguments.back()));
  }
  count_operations(arguments.size());
  if (const auto found = source.instances.find(key); found != source.instances.end())
    return found->second;

  out_.move_to(where);
  const Setting user_where(out_.user_where, out_.user_where);
  if (!primary.definition) {
    count_type();
    kept_scopes_.push_back(scope_);
    const Declarator& declarator = primary.declarators[0];
    Symbol symbol = primary.kind == Statement::kAliases ? resolve(declarator.type)
                                                        : define_constant(declarator);
    return source.instances.try_emplace(key, std::move(symbol)).first->second;
  }
  auto [chosen, symbols] = choose_specialization(source, arguments);
  const std::string name = fmt::format("{}<{}>", source.name, comma_separated(spellings));
  if (!chosen->definition->has_body) fail_at(where, "'{}' is not defined at this point", name);
  Struct& type = new_struct(
      name, chosen == &primary ? scope_.get() : keep_scope(source.scope, std::move(symbols)));
  type.scope->origin = &source;
  type.scope->arguments = std::move(arguments);
  const Symbol& symbol = source.instances[key] = struct_type(type);
  define_struct(type, *chosen->definition);
  return symbol;
}

// The definition for these arguments and, unless it is the primary one, its own parameters.
std::pair<const Statement*, Symbols> Translator::choose_specialization(
    const Template& source, const std::vector<Symbol>& arguments) {
  std::pair<const Statement*, Symbols> best{source.primary, {}};
  std::pair<int, int> best_rank{-1, 0};
  for (const Statement* candidate : source.specializations) {
    const TemplateParameters& parameters = *candidate->template_parameters;
    const Expressions& patterns = *candidate->definition->specialized_for;
    count_operations(1 + patterns.size());
    Deduction deduction{parameters};
    std::pair<int, int> rank{0, -static_cast<int>(parameters.size())};
    bool fits = patterns.size() <= arguments.size();
    for (size_t k = 0; fits && k < patterns.size(); ++k) {
      fits = deduce(*patterns[k], arguments[k], deduction);
      rank.first += specificity(*patterns[k], parameters);
    }
    const Nested scope(*this, source.scope);
    const Setting substituting(is_substituting_, true);
    try {
      if (!fits || !bind(parameters, {}, deduction.bound)) continue;
      const std::vector<Symbol> written = template_arguments(patterns);
      const Nested defaults(*this, source.scope);
      const TemplateParameters& all = *source.primary->template_parameters;
      fits = bind(all, written, {});
      for (size_t k = 0; fits && k < all.size(); ++k) {
        fits = is_same_argument(scope_->symbols.at(all[k].name), arguments[k]);
      }
    } catch (const SubstitutionFailure&) {
      continue;
    }
    if (!fits || rank <= best_rank) continue;
    best = {candidate, scope_->symbols};
    best_rank = rank;
  }
  return best;
}

}  // namespace clarray::dialect
