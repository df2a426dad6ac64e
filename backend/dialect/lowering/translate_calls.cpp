// Calls, and the instances of functions that they need.
#include <algorithm>
#include <cmath>

#include "dialect/lowering/builtins.h"
#include "dialect/lowering/conversions.h"
#include "dialect/lowering/memory.h"
#include "dialect/lowering/translator.h"

namespace clarray::dialect {
namespace {

// What is between the quotes of adjacent strings.
std::string contents_of(const Expression& string) {
  std::string text;
  for (const Expression* piece : string.operands)
    text += piece->text.substr(1, piece->text.size() - 2);
  return text;
}

// Whether a call of it means its operator().
bool may_be_object(const Symbol* symbol) {
  const Value* value = std::get_if<Value>(symbol);
  return value ? value->type.is_struct()
               : std::get_if<const Field*>(symbol) || std::get_if<Computed>(symbol);
}

}  // namespace

Value Translator::call(const Expression& expression) {
  const Expression& callee = *expression.operands[0];
  if (callee.kind == Expression::kName && !may_be_object(lookup(*callee.name))) {
    if (std::optional<Value> result = call_with_strings(expression)) return std::move(*result);
    return call_by_name(*callee.name, evaluate_all(expression.operands, 1));
  }
  return call_on_object(expression);
}

Value Translator::call_on_object(const Expression& expression) {
  const Expression& callee = *expression.operands[0];
  const bool is_member = callee.kind == Expression::kMember;
  Call call{"operator()", expression.where, {}, {}, Call::kOnObject};
  Value object = evaluate(is_member ? *callee.operands[0] : callee);
  out_.move_to(expression.where);
  if (is_member) {
    const Name::Part& part = callee.name->last();
    if (!object.type.is_struct()) {
      check_argument_count(out_, part.text, 0, expression.operands.size() - 1);
      return member_of(std::move(object), *callee.name);
    }
    if (std::get_if<Overloads>(object.type.definition->scope->find_own(part.text))) {
      call.name = part.text;
      if (part.arguments) call.template_arguments = template_arguments(*part.arguments);
    } else {
      object = member_of(std::move(object), *callee.name);
    }
  }
  if (!object.type.is_struct()) out_.fail("'{}' cannot be called", describe(object.type));
  call.arguments = evaluate_all(expression.operands, 1);
  call.arguments.insert(call.arguments.begin(), std::move(object));
  const auto* overloads =
      std::get_if<Overloads>(call.arguments[0].type.definition->scope->find_own(call.name));
  const std::optional<Match> chosen = overloads ? choose(*overloads, call) : std::nullopt;
  if (!chosen) fail_to_match(call);
  return call_overload(*chosen, std::move(call.arguments));
}

Value Translator::call_by_name(const Name& name, std::vector<Value> arguments) {
  Call call{name.last().text, name.where, std::move(arguments)};
  if (name.last().arguments) call.template_arguments = template_arguments(*name.last().arguments);
  Overloads overloads = overloads_of(name, call.arguments);
  const bool are_members =
      std::any_of(overloads.begin(), overloads.end(), [](const Overload& overload) {
        return overload.scope->owner && !overload.function->storage.is_friend;
      });
  const std::optional<size_t> arity = sees_builtin(name) ? builtin_arity(call.name) : std::nullopt;
  // For numbers, the library's functions come after the user's own and the built-in ones.
  const auto is_struct = [](const Value& argument) { return argument.type.is_struct(); };
  Overloads last_resort;
  if (std::none_of(call.arguments.begin(), call.arguments.end(), is_struct)) {
    const auto is_users = [&](const Overload& overload) { return overload.scope != library_; };
    const auto end = std::stable_partition(overloads.begin(), overloads.end(), is_users);
    if (!arity) last_resort.assign(end, overloads.end());
    overloads.erase(end, overloads.end());
  }
  if (are_members && frame_.self) {
    call.form = Call::kOnObject;
    call.arguments.insert(call.arguments.begin(), *frame_.self);
  }
  const bool has_builtin = arity == call.arguments.size() && !call.template_arguments;
  std::optional<Match> chosen = choose(overloads, call, has_builtin);
  if (!chosen) chosen = choose(last_resort, call);
  if (chosen) return call_overload(*chosen, std::move(call.arguments));
  if (arity) return call_builtin(std::move(call));
  if (!overloads.empty() || !last_resort.empty()) fail_to_match(call);
  refuse_unsupported(call.name, name.where);
  const Symbol* symbol = lookup(name);
  if (std::get_if<Unavailable>(symbol)) value_of(*symbol, call.name);
  const Overloads* declared = std::get_if<Overloads>(symbol);
  if (declared && declared->empty()) out_.fail("the function '{}' is never defined", call.name);
  out_.fail("unknown function '{}'", call.name);
}

Value Translator::call_builtin(Call call) {
  // As in std::max<float>(x, 0)
  const Type* type = call.template_arguments && call.template_arguments->size() == 1
                         ? std::get_if<Type>(call.template_arguments->data())
                         : nullptr;
  if (call.template_arguments && !(type && type->is_scalar())) fail_to_match(call);
  for (Value& argument : call.arguments) {
    argument = type ? coerce(std::move(argument), *type) : to_builtin(std::move(argument));
  }
  out_.move_to(call.where);
  Value result = dialect::call_builtin(out_, call.name, std::move(call.arguments));
  return type ? convert(out_, std::move(result), *type) : result;
}

// The few built-in functions that take a string.
std::optional<Value> Translator::call_with_strings(const Expression& expression) {
  const Expressions& operands = expression.operands;
  const std::string_view name = operands[0]->name->last().text;
  if (name == "assert") {
    check_argument_count(out_, name, 1, operands.size() - 1);
    const Value holds = test(*operands[1]);
    out_.move_to(expression.where);
    return Value{{},
                 fmt::format("({} ? (void)0 : clarray_fault({}, CLARRAY_FAULT_ASSERT, {}, 0))",
                             holds.code, out_.faulting_site(), out_.user_where.line)};
  }
  if (operands.size() < 2 || operands[1]->kind != Expression::kString) return std::nullopt;
  if (name == "nan" || name == "nanf") {
    return out_.literal(real_constant(name == "nan" ? Dtype::kFloat64 : Dtype::kFloat32, NAN));
  }
  if (name != "printf") return std::nullopt;
  std::vector<Printed> arguments;
  for (size_t k = 2; k < operands.size(); ++k) {
    const bool is_string = operands[k]->kind == Expression::kString;
    arguments.push_back(is_string ? Printed{contents_of(*operands[k])}
                                  : Printed{"", evaluate(*operands[k])});
  }
  out_.move_to(expression.where);
  return call_printf(out_, contents_of(*operands[1]), std::move(arguments));
}

// Empty if no overload of the operator takes these operands.
std::optional<Value> Translator::call_operator(std::string_view op,
                                               const std::vector<Value>& operands) {
  const auto is_users = [](const Value& operand) { return operand.type.definition != nullptr; };
  if (std::none_of(operands.begin(), operands.end(), is_users)) return std::nullopt;
  const std::string name = fmt::format("operator{}", op);
  const Call call{name, out_.where, operands, {}, Call::kOperator};
  Overloads overloads = overloads_of({out_.where, false, {{name}}}, operands);
  if (const Type& first = operands[0].type; first.is_struct()) {
    const Overloads* members = std::get_if<Overloads>(first.definition->scope->find_own(name));
    if (members)
      std::copy_if(members->begin(), members->end(), std::back_inserter(overloads), is_method);
  }
  const std::optional<Match> chosen = choose(overloads, call);
  if (!chosen) return std::nullopt;
  // For enums alone, the built-in operator wins unless the function names one of them.
  const auto is_struct = [](const Value& operand) { return operand.type.is_struct(); };
  const auto is_enum = [](const Formal& formal) {
    return formal.type.is_scalar() && formal.type.definition;
  };
  if (std::none_of(operands.begin(), operands.end(), is_struct) &&
      std::none_of(chosen->formals.begin(), chosen->formals.end(), is_enum)) {
    return std::nullopt;
  }
  // The built-in assignment is no template, and takes a struct of its own kind as it is.
  if (op == "=" && is_same(operands[0].type, operands[1].type) &&
      !declares_copy(*operands[0].type.definition, name)) {
    return std::nullopt;
  }
  return call_overload(*chosen, operands);
}

Value Translator::call_overload(const Match& match, std::vector<Value> arguments) {
  Sequence sequence(out_);
  if (match.drops_object) {
    if (!arguments[0].is_repeatable) sequence.run(arguments[0]);
    arguments.erase(arguments.begin());
  }
  if (std::optional<Value> folded = fold_call(match, arguments))
    return sequence.finish(std::move(*folded));
  const Location where = out_.where;
  const Location user_where = out_.user_where;
  pass_arguments(match, arguments);
  const Instance& instance = instantiate(match, arguments);
  out_.where = where;
  out_.user_where = user_where;
  Value result = emit_call(instance, arguments);
  if (instance.gives_place) result = dereference(out_, std::move(result));
  result = sequence.finish_place(std::move(result));
  result.stands_for_place =
      !instance.gives_place && match.definition().function->result.is_reference();
  return result;
}

// Turns the arguments into what the C function takes, with the defaults after them.
void Translator::pass_arguments(const Match& match, std::vector<Value>& arguments) {
  const Location where = out_.where;
  for (size_t k = arguments.size(); k < match.formals.size(); ++k) {
    const Nested scope(*this, match.overload.scope, match.template_arguments);
    arguments.push_back(evaluate(*match.formals[k].declarator->initializer));
  }
  for (size_t k = 0; k < arguments.size(); ++k) {
    Value& argument = arguments[k];
    const Formal& formal = match.formals[k];
    const Type type = adopt(formal.type, argument);
    const bool is_reference = formal.reference != Reference::kNone;
    out_.move_to(where);
    if (!is_reference || !binds_directly(argument, type))
      argument = coerce(std::move(argument), type);
    if (is_reference) argument = bind_reference(out_, std::move(argument), type);
    out_.side_effects +=
        argument.type.is_struct() || (argument.type.is_pointer() && !argument.type.inner->is_const);
  }
}

// A call that waits at a barrier is a statement of its own, so that it can be masked (steps.h).
Value Translator::emit_call(const Instance& instance, const std::vector<Value>& arguments) {
  Sequence ahead(out_);
  std::string codes;
  for (size_t k = 0; k < arguments.size(); ++k) {
    codes += (instance.waits ? ahead.save(arguments[k]) : arguments[k]).code + ", ";
    if (instance.waits) out_.note_write(instance.parameters[k], arguments[k].code);
  }
  out_.side_effects += instance.has_effects;
  Value result{*instance.result, fmt::format("{}({}site)", instance.name, codes)};
  if (!instance.waits) return result;
  ahead.finish_as_statement();
  if (result.type.form == Type::kVoid) {
    out_.wait(std::move(result.code));
    return nothing();
  }
  const std::string kept = out_.temporary(result.type).code;
  out_.note_write(kept, instance.name);
  out_.wait(fmt::format("{} = {}", kept, result.code));
  return {result.type, kept};
}

// The value of a constexpr function that only returns an expression, if its arguments settle it.
std::optional<Value> Translator::fold_call(const Match& match,
                                           const std::vector<Value>& arguments) {
  const Function& function = *match.definition().function;
  const Statements& body = function.body->statements;
  if (!function.storage.is_constexpr || body.size() != 1 || body[0]->kind != Statement::kReturn ||
      !body[0]->expression || arguments.size() != match.formals.size() ||
      is_method(match.overload)) {
    return std::nullopt;
  }
  const Nested outer(*this, match.definition().scope,
                     match.specialization ? Symbols{} : match.template_arguments);
  const Nested scope(*this);
  for (size_t k = 0; k < arguments.size(); ++k) {
    const Formal& formal = match.formals[k];
    if (!arguments[k].constant || !formal.type.is_scalar() || formal.reference != Reference::kNone)
      return std::nullopt;
    Value parameter = convert(out_, arguments[k], formal.type);
    if (!parameter.constant) return std::nullopt;
    declare(function.parameters[k].name, std::move(parameter));
  }
  const Setting aside(out_.function, {});
  const Setting frame(frame_, {&match.definition()});
  const Setting folding(is_folding_, true);
  const Setting where(out_.where, out_.where);
  const Value value = evaluate(*body[0]->expression);
  const Type type = value.constant ? resolve(function.result, &value) : Type{};
  if (!type.is_scalar()) return std::nullopt;
  Value result = convert(out_, value, type);
  return result.constant ? std::optional(std::move(result)) : std::nullopt;
}

}  // namespace clarray::dialect
