// Calls, and the instances of the preamble's functions that they need.
#include <utility>

#include "dialect/lowering/builtins.h"
#include "dialect/lowering/conversions.h"
#include "dialect/lowering/memory.h"
#include "dialect/lowering/translator.h"

namespace clarray::dialect {

Value Translator::call(const Expression& expression) {
  if (expression.text == "assert") return assertion(expression);
  std::vector<Value> arguments = evaluate_all(expression.operands);
  const std::optional<Match> chosen = choose_overload(expression, arguments);
  return chosen ? call_overload(*chosen, std::move(arguments))
                : call_builtin(out_, expression.text, std::move(arguments));
}

Value Translator::assertion(const Expression& expression) {
  check_argument_count(out_, expression.text, 1, expression.operands.size());
  const Value holds = test(*expression.operands[0]);
  return {{},
          fmt::format("({} ? (void)0 : clarray_fault({}, CLARRAY_FAULT_ASSERT, {}, 0))", holds.code,
                      out_.faulting_site(), expression.where.line)};
}

Value Translator::call_overload(const Match& match, std::vector<Value> arguments) {
  const Location where = out_.where;
  const std::vector<Declarator>& parameters = match.overload.function->parameters;
  for (size_t k = arguments.size(); k < parameters.size(); ++k) {
    const Scope scope(*this, &file_scope_, match.template_arguments);
    arguments.push_back(evaluate(*parameters[k].initializer));
  }
  out_.where = where;

  std::string codes;
  for (size_t k = 0; k < arguments.size(); ++k) {
    Value& argument = arguments[k];
    const Type type = with_space_of(match.parameters[k], argument);
    argument = parameters[k].type.is_reference ? bind_reference(out_, std::move(argument), type)
                                               : convert(out_, std::move(argument), type);
    out_.side_effects += argument.type.is_pointer() && !argument.type.is_const;
    codes += argument.code + ", ";
  }
  const Instance& instance = instantiate(match, arguments);
  return {*instance.result, fmt::format("{}({}site)", instance.name, codes)};
}

const Translator::Instance& Translator::instantiate(const Match& match,
                                                    const std::vector<Value>& arguments) {
  const Function& function = *match.definition().function;
  std::string key;
  for (const TemplateParameter& parameter : function.template_parameters) {
    key += signature(match.template_arguments.at(parameter.name));
  }
  for (const Value& argument : arguments) key += signature(argument.type);

  const auto [entry, is_new] = instances_.try_emplace({&function, std::move(key)});
  Instance& instance = entry->second;
  if (!is_new) {
    if (!instance.result)
      out_.fail("'{}' is recursive, which OpenCL does not allow", function.name);
    count_operations(instance.operations);
    return instance;
  }
  if (instances_.size() > kMaxFunctionInstances) {
    out_.fail("more than {} functions and instances of templates are used", kMaxFunctionInstances);
  }
  // A call takes more of the stack than other nesting does, so it counts once more.
  const NestingGuard guard(depth_, out_.where);
  const size_t operations = operations_;
  instance.name = out_.file_scope_name(function.name);
  FunctionText caller_text = std::exchange(out_.function, {});
  Frame caller_frame = std::exchange(frame_, {&match.definition()});
  instance.result = define(match, arguments, instance.name);
  frame_ = std::move(caller_frame);
  out_.function = std::move(caller_text);
  instance.operations = operations_ - operations;
  return instance;
}

// Writes the function, and returns the type of its result.
Type Translator::define(const Match& match, const std::vector<Value>& arguments,
                        std::string_view name) {
  const Function& function = *match.definition().function;
  if (function.result.is_reference) {
    fail_at(function.where, "functions that return references are not supported");
  }
  const Scope template_scope(*this, &file_scope_,
                             match.specialization ? Symbols{} : match.template_arguments);
  const Scope scope(*this);
  std::vector<std::string> declarations;
  for (size_t k = 0; k < arguments.size(); ++k) {
    const Declarator& parameter = function.parameters[k];
    Value argument = variable(arguments[k].type, out_.local_name(parameter.name));
    declarations.push_back(out_.declaration(argument.type, argument.code));
    if (argument.type.is_raw_pointer()) {  // see kernels/dialect/pointer.cl
      const std::string given = std::exchange(argument.code, out_.local_name(parameter.name));
      out_.line(fmt::format("{} = {};", out_.declaration(argument.type, argument.code), given));
    }
    out_.where = parameter.where;
    declare_named(parameter.name, argument, parameter.type.is_reference);
  }
  // `auto`, and the space of a pointer, wait for the first `return`.
  std::optional<Type> declared;
  if (function.result.base != TypeName::kAuto) declared = resolve(function.result);
  if (declared && !declared->is_pointer()) frame_.result = declared;
  translate(function.body->statements);

  out_.where = function.where;
  const Type result = decayed(frame_.result.value_or(declared.value_or(Type{})));
  const Statements& body = function.body->statements;
  if (result.form != Type::kVoid && (body.empty() || body.back()->kind != Statement::kReturn)) {
    out_.line(fmt::format("return {};", zero_of(out_, result).code));
  }
  out_.finish_function(out_.declaration(result), name, declarations);
  return result;
}

}  // namespace clarray::dialect
