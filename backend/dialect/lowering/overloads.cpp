// Overload resolution.
#include <algorithm>
#include <tuple>

#include "dialect/lowering/conversions.h"
#include "dialect/lowering/translator.h"

namespace clarray::dialect {
namespace {

using Match = Translator::Match;
using Formal = Translator::Formal;

// A conversion by a function of the user's costs kUsers, plus that of converting its result.
enum Cost { kExact, kAddsConst, kPromotion, kConversion, kUsers };

std::optional<int> standard_cost(const Value& argument, const Type& to) {
  const Type from = argument.decayed();
  if (to.is_pointer()) {
    if (is_null_constant(argument)) return kConversion;
    if (!is_pointer_conversion(from, to)) return std::nullopt;
    if (!is_same(*from.inner, *to.inner)) return kConversion;
    return from.inner->is_const == to.inner->is_const ? kExact : kAddsConst;
  }
  if (from.is_object() && is_same(from, to)) return kExact;
  if (!to.is_scalar() || to.definition) return std::nullopt;
  if (from.is_pointer() && to.dtype == Dtype::kBool) return kConversion;
  if (!from.is_scalar()) return std::nullopt;
  const bool widens_float = from.dtype == Dtype::kFloat32 && to.dtype == Dtype::kFloat64;
  return widens_float || from.dtype == to.dtype || promoted(from.dtype) == to.dtype ? kPromotion
                                                                                    : kConversion;
}

int binding_cost(const Value& argument, const Formal& formal) {
  if (formal.reference == Reference::kRvalue) return argument.place ? 2 : 0;
  return formal.type.is_const && !(argument.place && argument.type.is_const);
}

// Breaks ties, as C++'s partial ordering does in the common cases: a plain function beats a
// template, `T*` beats `T`, and `(T, T)` beats `(T, U)`. More is better.
std::tuple<bool, int, int> rank_of(const Function& function) {
  const TemplateParameters& parameters = function.template_parameters;
  if (parameters.empty()) return {true, 0, 0};
  int sum = 0;
  for (const Declarator& parameter : function.parameters)
    sum += specificity(parameter.type, parameters);
  return {false, sum, -static_cast<int>(parameters.size())};
}

bool is_better(const Match& a, const Match& b) {
  bool wins = false;
  for (size_t k = 0; k < a.costs.size(); ++k) {
    int order = a.costs[k] - b.costs[k];
    if (order == 0 && a.binding_costs[k] >= 0 && b.binding_costs[k] >= 0) {
      order = a.binding_costs[k] - b.binding_costs[k];
    }
    if (order > 0) return false;
    wins |= order < 0;
  }
  return wins || rank_of(*a.overload.function) > rank_of(*b.overload.function);
}

// `long` and `long long` are one type here, so overloads for both are the same overload.
bool are_twins(const Match& a, const Match& b) {
  return std::equal(a.formals.begin(), a.formals.end(), b.formals.begin(), b.formals.end(),
                    [](const Formal& p, const Formal& q) { return is_same(p.type, q.type); });
}

std::string describe_call(std::string_view name, const std::vector<Value>& arguments,
                          size_t first) {
  std::vector<std::string> types;
  for (size_t k = first; k < arguments.size(); ++k)
    types.push_back(describe(arguments[k].decayed()));
  return fmt::format("{}({})", name, comma_separated(types));
}

// CUDA declares its functions for float and double, and those beat a user's template. They also
// stand for the overloads that it has for other numbers, which beat any conversion.
bool loses_to_builtin(const Match& match, const std::vector<Value>& arguments) {
  const auto is_struct = [](const Value& argument) { return argument.type.is_struct(); };
  if (std::any_of(arguments.begin(), arguments.end(), is_struct)) return false;
  const auto is_inexact = [](int cost) { return cost > kAddsConst; };
  const bool takes_pointer = !arguments.empty() && arguments[0].decayed().is_pointer();
  if (std::any_of(match.costs.begin(), takes_pointer ? match.costs.begin() + 1 : match.costs.end(),
                  is_inexact))
    return true;
  return !match.overload.function->template_parameters.empty() &&
         std::all_of(arguments.begin(), arguments.end(), [&](const Value& argument) {
           const Dtype dtype = argument.type.dtype;
           return is_float(dtype) && dtype == promoted(dtype) && dtype == arguments[0].type.dtype;
         });
}

}  // namespace

bool is_method(const Overload& overload) {
  const Function& function = *overload.function;
  return overload.scope->owner && !function.storage.is_static && !function.storage.is_friend &&
         function.name != kConstructor;
}

// Empty if none can take the call, or if the built-in function of its name should.
std::optional<Match> Translator::choose(const Overloads& overloads, const Call& call,
                                        bool has_builtin) {
  const NestingGuard guard(depth_, call.where);
  std::vector<Match> matches;
  for (size_t k = 0; k < overloads.size(); ++k) {
    const Overload overload = overloads[k];
    const Function& function = *overload.function;
    if (function.is_specialization || (call.is_implicit && function.storage.is_explicit)) continue;
    std::optional<Match> found = match(overload, call);
    if (found && !(has_builtin && loses_to_builtin(*found, call.arguments)))
      matches.push_back(std::move(*found));
  }
  out_.move_to(call.where);
  if (matches.empty()) return std::nullopt;
  Match* best = matches.data();
  for (Match& other : matches) {
    if (is_better(other, *best)) best = &other;
  }
  for (const Match& other : matches) {
    if (!are_twins(other, *best) && !is_better(*best, other)) {
      out_.fail("the call {} is ambiguous",
                describe_call(call.name, call.arguments, call.form == Call::kOnObject));
    }
  }
  specialize(*best);
  out_.move_to(call.where);
  return std::move(*best);
}

void Translator::fail_to_match(const Call& call) {
  fail_at(call.where, "no function matches the call {}",
          describe_call(call.name, call.arguments, call.form == Call::kOnObject));
}

std::optional<Match> Translator::match(const Overload& overload, const Call& call) {
  const Function& function = *overload.function;
  count_operations(1 + function.parameters.size() + function.template_parameters.size());
  const bool takes_object = is_method(overload);
  if ((takes_object && call.form == Call::kPlain) ||
      (call.template_arguments && function.template_parameters.empty())) {
    return std::nullopt;
  }
  Match result{overload};
  result.drops_object = !takes_object && call.form == Call::kOnObject;
  try {
    if (!match_signature(result, call)) return std::nullopt;
  } catch (const SubstitutionFailure&) {
    return std::nullopt;
  }
  for (size_t k = 0; k < call.arguments.size(); ++k) {
    const Value& argument = call.arguments[k];
    std::optional<int> cost = kExact;
    int binding = -1;
    if (k > 0 || !result.drops_object) {
      const Formal& formal = result.formals[k - result.drops_object];
      if (formal.reference != Reference::kNone) binding = binding_cost(argument, formal);
      if (formal.declarator) {
        cost = conversion_cost(argument, formal, !call.is_implicit);
      } else if (!is_same(argument.type, formal.type) ||
                 argument.type.is_const > formal.type.is_const) {
        cost.reset();
      }
    }
    if (!cost) return std::nullopt;
    result.costs.push_back(*cost);
    result.binding_costs.push_back(binding);
  }
  return result;
}

// Finds the template's arguments, and with them the types of the parameters.
bool Translator::match_signature(Match& result, const Call& call) {
  const Function& function = *result.overload.function;
  const std::vector<Declarator>& parameters = function.parameters;
  const size_t first = is_method(result.overload) || result.drops_object;
  const size_t count = call.arguments.size() - first;
  const bool is_launch = call.name.empty();  // whose arguments come later
  if (count > parameters.size() ||
      (count < parameters.size() && !parameters[count].initializer && !is_launch)) {
    return false;
  }
  const std::vector<Symbol> none;
  const std::vector<Symbol>& given = call.template_arguments ? *call.template_arguments : none;
  if (given.size() > function.template_parameters.size()) return false;
  Deduction deduction{function.template_parameters, given.size()};
  for (size_t k = 0; k < count && given.size() < function.template_parameters.size(); ++k) {
    if (!deduce_from_argument(parameters[k].type, call.arguments[first + k], deduction))
      return false;
  }
  const Nested scope(*this, result.overload.scope);
  const Setting substituting(is_substituting_, !function.template_parameters.empty());
  if (!bind(function.template_parameters, given, deduction.bound)) return false;
  result.template_arguments = scope_->symbols;

  if (is_method(result.overload)) {
    Type self = struct_type(*result.overload.scope->owner);
    self.is_const = function.is_const;
    result.formals.push_back({self, Reference::kLvalue});
  }
  for (size_t k = 0; k < parameters.size(); ++k) {
    const Declarator& parameter = parameters[k];
    if (k >= count && !parameter.initializer && !is_launch) return false;
    Type type = resolve(parameter.type, k < count ? &call.arguments[first + k] : nullptr);
    if (type.is_array() && !parameter.type.is_reference()) type = decayed(type, Space::kGlobal);
    if (!type.is_object())
      fail_at(parameter.where, "parameters of type '{}' are not supported", describe(type));
    result.formals.push_back({std::move(type), parameter.type.reference, &parameter});
  }
  // Any other result may depend on the parameters, and waits for the definition.
  const Name* returned = function.result.name;
  const auto is_condition = [](const Name::Part& part) {
    return starts_with(part.text, "enable_if");
  };
  if (returned && std::any_of(returned->parts.begin(), returned->parts.end(), is_condition))
    resolve(function.result);
  return true;
}

std::optional<int> Translator::conversion_cost(const Value& argument, const Formal& formal,
                                               bool may_be_users) {
  const Type& type = formal.type;
  if (formal.reference != Reference::kNone && binds_directly(argument, type)) return kExact;
  if (formal.reference == Reference::kLvalue && !type.is_const) return std::nullopt;
  if (argument.type.form == Type::kList) {
    if (type.is_struct()) return may_be_users ? std::optional<int>(kUsers) : std::nullopt;
    if (argument.items.size() > 1 || type.is_array()) return std::nullopt;
    return argument.items.empty() ? kExact : standard_cost(argument.items[0], type);
  }
  if (const std::optional<int> cost = standard_cost(argument, type)) return cost;
  if (!may_be_users) return std::nullopt;
  if (type.is_struct() && find_constructor(type, {argument}, /*is_explicit=*/false)) return kUsers;
  const std::optional<Match> conversion = find_conversion(argument, type, /*is_explicit=*/false);
  if (!conversion) return std::nullopt;
  return kUsers + conversion->costs.back();
}

// The object's conversion function whose result is nearest to `type`. Its last cost says how near.
// For void, any whose result is no struct will do, if there is no other.
std::optional<Match> Translator::find_conversion(const Value& object, const Type& type,
                                                 bool is_explicit) {
  if (!object.type.is_struct()) return std::nullopt;
  const auto* overloads =
      std::get_if<Overloads>(object.type.definition->scope->find_own(kConversionFunction));
  if (!overloads) return std::nullopt;
  std::optional<Match> best;
  Type best_result;
  bool is_ambiguous = false;
  for (const Overload& overload : *overloads) {
    if (overload.function->storage.is_explicit && !is_explicit) continue;
    std::optional<Match> found =
        match(overload, {kConversionFunction, out_.where, {object}, {}, Call::kOnObject});
    if (!found) continue;
    const Nested scope(*this, overload.scope, found->template_arguments);
    const Type result = resolve(overload.function->result);
    const std::optional<int> cost = type.form != Type::kVoid ? standard_cost({result}, type)
                                    : result.is_struct()     ? std::nullopt
                                                             : std::optional<int>(kExact);
    if (!cost) continue;
    found->costs.push_back(*cost);
    found->binding_costs.push_back(-1);
    if (!best || is_better(*found, *best)) {
      best = std::move(found);
      best_result = result;
      is_ambiguous = false;
    } else {
      is_ambiguous |= !is_better(*best, *found) && !is_same(result, best_result);
    }
  }
  return is_ambiguous ? std::nullopt : best;
}

// Replaces a template with its `template <>` for these arguments, if there is one.
void Translator::specialize(Match& chosen) {
  const Function& primary = *chosen.overload.function;
  if (primary.template_parameters.empty()) return;
  const Nested scope(*this, chosen.overload.scope);
  const size_t first = chosen.formals.size() - primary.parameters.size();
  const auto is_for_chosen = [&](const Function& function) {
    if (!function.is_specialization || function.parameters.size() != primary.parameters.size() ||
        function.specialized_for.size() > primary.template_parameters.size()) {
      return false;
    }
    count_operations(1);
    const std::vector<Symbol> arguments = template_arguments(function.specialized_for);
    for (size_t k = 0; k < arguments.size(); ++k) {
      const Symbol& bound = chosen.template_arguments.at(primary.template_parameters[k].name);
      if (!is_same_argument(arguments[k], bound)) return false;
    }
    for (size_t k = 0; k < function.parameters.size(); ++k) {
      const TypeName& written = function.parameters[k].type;
      const Formal& formal = chosen.formals[first + k];
      if (!is_same(decayed(resolve(written), Space::kGlobal),
                   decayed(formal.type, Space::kGlobal)) ||
          written.reference != formal.reference) {
        return false;
      }
    }
    // Its result may be all that tells which instance it is.
    const Name* returned = primary.result.name;
    const auto bound = returned && primary.result.layers.empty() && !returned->is_qualified()
                           ? chosen.template_arguments.find(returned->last().text)
                           : chosen.template_arguments.end();
    const Type* result =
        bound == chosen.template_arguments.end() ? nullptr : std::get_if<Type>(&bound->second);
    return !result || is_same(*result, resolve(function.result));
  };
  for (const Overload& overload :
       std::get<Overloads>(chosen.overload.scope->symbols.at(primary.name))) {
    if (!chosen.specialization && is_for_chosen(*overload.function))
      chosen.specialization = overload;
  }
}

Match Translator::find_kernel(const Expression& written) {
  const bool has_address = written.kind == Expression::kPrefix && written.text == "&";
  const Expression& expression = has_address ? *written.operands[0] : written;
  if (expression.kind != Expression::kName)
    fail_at(written.where, "this is not the name of a kernel");
  const Name& name = *expression.name;
  Call launch{"", written.where};
  if (name.last().arguments) launch.template_arguments = template_arguments(*name.last().arguments);
  Overloads kernels;
  for (const Overload& overload : overloads_of(name, {})) {
    if (overload.function->storage.is_kernel && !overload.function->is_specialization)
      kernels.push_back(overload);
  }
  std::vector<Match> matches;
  for (const Overload& overload : kernels) {
    if (std::optional<Match> found = match(overload, launch)) matches.push_back(std::move(*found));
  }
  if (matches.size() != 1) {
    fail_at(written.where, "{}",
            kernels.empty()   ? "the source has no __global__ function of this name"
            : matches.empty() ? "the name must give the template's arguments, as in scale<float>"
                              : "several __global__ functions have this name");
  }
  specialize(matches[0]);
  return std::move(matches[0]);
}

}  // namespace clarray::dialect
