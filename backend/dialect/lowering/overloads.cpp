// Template argument deduction and overload resolution.
#include <algorithm>

#include "dialect/lowering/builtins.h"
#include "dialect/lowering/conversions.h"
#include "dialect/lowering/translator.h"

namespace clarray::dialect {
namespace {

enum Cost { kExact, kAddsConst, kPromotion, kConversion };

std::optional<Cost> conversion_cost(const Value& argument, const Type& parameter,
                                    bool is_reference) {
  const Type from = decayed(argument.type);
  if (is_reference && binds_directly(argument, parameter)) return kExact;
  if (is_reference && !parameter.is_const) return std::nullopt;
  if (parameter.is_scalar() && from.is_scalar()) {
    if (from.dtype == parameter.dtype) return kExact;
    const bool widens_float = from.dtype == Dtype::kFloat32 && parameter.dtype == Dtype::kFloat64;
    return widens_float || promoted(from.dtype) == parameter.dtype ? kPromotion : kConversion;
  }
  if (!parameter.is_pointer()) return std::nullopt;
  if (is_null_constant(argument)) return kConversion;
  if (!from.is_pointer() || from.dtype != parameter.dtype || from.is_const > parameter.is_const) {
    return std::nullopt;
  }
  return from.is_const == parameter.is_const ? kExact : kAddsConst;
}

// What T is if a parameter written as `T`, `const T&`, `T*`... takes the argument.
std::optional<Type> deduce(const TypeName& parameter, const Type& argument) {
  const Type value = decayed(argument);
  const bool wants_pointer = parameter.is_pointer || !parameter.extents.empty();
  if (!wants_pointer && !parameter.is_reference && value.is_pointer()) return value;
  if (wants_pointer ? !value.is_pointer() : !value.is_scalar()) return std::nullopt;
  const bool keeps_const = (wants_pointer || parameter.is_reference) && !parameter.is_const;
  return scalar_type(value.dtype, keeps_const && argument.is_const);
}

bool is_type_parameter(const Function& function, const TypeName& type) {
  const auto& parameters = function.template_parameters;
  return type.base == TypeName::kAlias &&
         std::any_of(parameters.begin(), parameters.end(), [&](const TemplateParameter& parameter) {
           return !parameter.value_type && parameter.name == type.alias;
         });
}

// Breaks ties, as C++'s partial ordering does in the common cases: a plain function beats a
// template, `T*` beats `T`, and `(T, T)` beats `(T, U)`. Less is better.
std::pair<int, size_t> generality(const Function& function) {
  int open = 0;
  for (const Declarator& parameter : function.parameters) {
    if (is_type_parameter(function, parameter.type)) open += parameter.type.is_pointer ? 1 : 2;
  }
  return {open, function.template_parameters.size()};
}

std::string describe_call(std::string_view name, const std::vector<Value>& arguments) {
  std::vector<std::string> types;
  for (const Value& argument : arguments) types.push_back(describe(decayed(argument.type)));
  return fmt::format("{}({})", name, comma_separated(types));
}

// CUDA declares its functions for float and double, and those beat a user's template.
bool is_exact_for_builtin(const std::vector<Value>& arguments) {
  return std::all_of(arguments.begin(), arguments.end(), [&](const Value& argument) {
    const Dtype dtype = argument.type.dtype;
    return is_float(dtype) && dtype == promoted(dtype) && dtype == arguments[0].type.dtype;
  });
}

}  // namespace

// Empty if the call is for a built-in function.
std::optional<Translator::Match> Translator::choose_overload(const Expression& call,
                                                             const std::vector<Value>& arguments) {
  std::vector<Symbol> given;
  for (const Expression* argument : call.template_arguments)
    given.push_back(template_argument(*argument));
  const bool has_builtin = given.empty() && is_builtin_function(call.text);
  const std::vector<Overload> overloads = overloads_of(call.text);

  std::vector<Match> matches;
  for (const Overload& overload : overloads) {
    if (overload.function->is_specialization) continue;
    std::optional<Match> found = match(overload, given, arguments);
    if (!found) continue;
    const bool is_exact = std::all_of(found->costs.begin(), found->costs.end(),
                                      [](int cost) { return cost <= kAddsConst; });
    const bool is_template = !overload.function->template_parameters.empty();
    const bool builtin_wins =
        has_builtin && (!is_exact || (is_template && is_exact_for_builtin(arguments)));
    if (!builtin_wins) matches.push_back(std::move(*found));
  }
  out_.where = call.where;
  if (matches.empty()) {
    if (has_builtin) return std::nullopt;
    if (overloads.empty()) out_.fail("unknown function '{}'", call.text);
    out_.fail("no function in the preamble matches the call {}",
              describe_call(call.text, arguments));
  }

  const auto is_better = [](const Match& a, const Match& b) {
    if (a.costs == b.costs)
      return generality(*a.overload.function) < generality(*b.overload.function);
    return std::equal(a.costs.begin(), a.costs.end(), b.costs.begin(), std::less_equal<>());
  };
  Match* best = &matches[0];
  for (Match& other : matches) {
    if (is_better(other, *best)) best = &other;
  }
  for (const Match& other : matches) {
    // `long` and `long long` are one type here, so overloads for both are the same overload.
    const bool is_twin =
        std::equal(other.parameters.begin(), other.parameters.end(), best->parameters.begin(),
                   best->parameters.end(),
                   [](const Type& a, const Type& b) { return signature(a) == signature(b); });
    if (!is_twin && !is_better(*best, other)) {
      out_.fail("the call {} is ambiguous", describe_call(call.text, arguments));
    }
  }
  specialize(*best);
  out_.where = call.where;
  return std::move(*best);
}

std::optional<Translator::Match> Translator::match(const Overload& overload,
                                                   const std::vector<Symbol>& given,
                                                   const std::vector<Value>& arguments) {
  const Function& function = *overload.function;
  count_operations((1 + function.parameters.size()) * (1 + function.template_parameters.size()));
  const Scope scope(*this, &file_scope_);
  if (arguments.size() > function.parameters.size() || !bind_template(function, given, arguments)) {
    return std::nullopt;
  }
  Match result{overload, scope.symbols};
  for (size_t k = 0; k < function.parameters.size(); ++k) {
    const Declarator& parameter = function.parameters[k];
    Type type = resolve(parameter.type);
    if (type.form == Type::kArray) type = decayed(type);
    if (!type.is_scalar() && !type.is_pointer()) {
      fail_at(parameter.where, "parameters of type '{}' are not supported", describe(type));
    }
    if (k < arguments.size()) {
      const std::optional<Cost> cost =
          conversion_cost(arguments[k], type, parameter.type.is_reference);
      if (!cost) return std::nullopt;
      result.costs.push_back(*cost);
    } else if (!parameter.initializer) {
      return std::nullopt;
    }
    result.parameters.push_back(std::move(type));
  }
  return result;
}

// Declares each template parameter in the current scope: as given, deduced, or by its default.
bool Translator::bind_template(const Function& function, const std::vector<Symbol>& given,
                               const std::vector<Value>& arguments) {
  if (given.size() > function.template_parameters.size()) return false;
  for (size_t position = 0; position < function.template_parameters.size(); ++position) {
    const TemplateParameter& parameter = function.template_parameters[position];
    std::optional<Symbol> bound;
    if (position < given.size()) bound = given[position];
    for (size_t k = 0; position >= given.size() && k < arguments.size(); ++k) {
      const TypeName& written = function.parameters[k].type;
      if (written.base != TypeName::kAlias || written.alias != parameter.name) continue;
      const std::optional<Type> type = deduce(written, arguments[k].type);
      if (!type || (bound && signature(*bound) != signature(*type))) return false;
      bound = *type;
    }
    if (!bound && parameter.fallback) bound = template_argument(*parameter.fallback);
    if (!bound || std::holds_alternative<Value>(*bound) != parameter.value_type.has_value())
      return false;
    if (parameter.value_type) {
      const Type type = resolve(*parameter.value_type);
      if (!type.is_integral())
        fail_at(parameter.value_type->where, "a template takes only types and integers");
      bound = convert(out_, std::get<Value>(*bound), type);
    }
    declare(parameter.name, std::move(*bound));
  }
  return true;
}

// Replaces a template with its `template <>` for these arguments, if there is one.
void Translator::specialize(Match& chosen) {
  const Function& primary = *chosen.overload.function;
  const Scope scope(*this, &file_scope_);
  const auto is_for_chosen = [&](const Function& function) {
    if (!function.is_specialization || primary.template_parameters.empty() ||
        function.parameters.size() != primary.parameters.size() ||
        function.specialized_for.size() > primary.template_parameters.size()) {
      return false;
    }
    count_operations(1 + function.parameters.size() + function.specialized_for.size());
    for (size_t k = 0; k < function.specialized_for.size(); ++k) {
      const Symbol& bound = chosen.template_arguments.at(primary.template_parameters[k].name);
      if (signature(template_argument(*function.specialized_for[k])) != signature(bound))
        return false;
    }
    for (size_t k = 0; k < function.parameters.size(); ++k) {
      const TypeName& written = function.parameters[k].type;
      if (describe(decayed(resolve(written))) != describe(decayed(chosen.parameters[k])) ||
          written.is_reference != primary.parameters[k].type.is_reference) {
        return false;
      }
    }
    return true;
  };
  for (const Overload& overload : overloads_.at(primary.name)) {
    if (is_for_chosen(*overload.function)) chosen.specialization = overload;
  }
}

Symbol Translator::template_argument(const Expression& expression) {
  if (expression.kind != Expression::kType)
    return out_.literal(constant_of(expression, Dtype::kInt64));
  if (expression.type->is_reference) {
    fail_at(expression.where, "references as template arguments are not supported");
  }
  return resolve(*expression.type);
}

// Those that the function at hand can see. A prototype shows it every overload of that name.
std::vector<Translator::Overload> Translator::overloads_of(std::string_view name) {
  const auto found = overloads_.find(name);
  if (found == overloads_.end()) return {};
  count_operations(found->second.size());
  const size_t here = frame_.overload ? frame_.overload->order : SIZE_MAX;
  const auto prototype = prototypes_.find(name);
  const bool sees_all = prototype != prototypes_.end() && prototype->second < here;
  std::vector<Overload> visible;
  for (const Overload& overload : found->second) {
    if (sees_all || overload.order <= here) visible.push_back(overload);
  }
  return visible;
}

}  // namespace clarray::dialect
