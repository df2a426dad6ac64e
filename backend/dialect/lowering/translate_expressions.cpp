#include "dialect/lowering/conversions.h"
#include "dialect/lowering/memory.h"
#include "dialect/lowering/operators.h"
#include "dialect/lowering/translator.h"

namespace clarray::dialect {
namespace {

bool has_call(const Expression& whole, std::string_view function) {
  for (Expressions waiting{&whole}; !waiting.empty();) {
    const Expression& part = *waiting.back();
    waiting.pop_back();
    if (part.kind == Expression::kName && part.name->is(function)) return true;
    waiting.insert(waiting.end(), part.operands.begin(), part.operands.end());
  }
  return false;
}

}  // namespace

Value Translator::evaluate(const Expression& expression) {
  const NestingGuard guard(depth_, expression.where);
  out_.move_to(expression.where);
  count_operations(1);
  // Calling through a pointer keeps the handlers' locals out of this frame, which every level of
  // nesting repeats.
  Value (Translator::*handler)(const Expression&) = &Translator::not_a_value;
  switch (expression.kind) {
    // clang-format off
    case Expression::kLiteral:     handler = &Translator::literal; break;
    case Expression::kName:        handler = &Translator::name; break;
    case Expression::kList:        handler = &Translator::list; break;
    case Expression::kPrefix:
    case Expression::kPostfix:     handler = &Translator::unary; break;
    case Expression::kMember:      handler = &Translator::member; break;
    case Expression::kBinary:      handler = &Translator::chain; break;
    case Expression::kAssignment:  handler = &Translator::assignment; break;
    case Expression::kConditional: handler = &Translator::choice; break;
    case Expression::kSubscript:   handler = &Translator::indexing; break;
    case Expression::kCall:        handler = &Translator::call; break;
    case Expression::kCast:        handler = &Translator::cast; break;
    case Expression::kSizeof:      handler = &Translator::size_of; break;
    case Expression::kString:
    case Expression::kType:
    case Expression::kArguments:   break;
      // clang-format on
  }
  Value value = (this->*handler)(expression);
  out_.move_to(expression.where);
  out_.check_length(value.code);
  return value;
}

std::vector<Value> Translator::evaluate_all(const Expressions& expressions, size_t first) {
  std::vector<Value> values;
  for (size_t k = first; k < expressions.size(); ++k) values.push_back(evaluate(*expressions[k]));
  return values;
}

Value Translator::evaluate_at(Position position, const Expression& expression) {
  const Setting setting(out_.function.position, std::max(position, out_.function.position));
  return evaluate(expression);
}

// In C++, assignments, `++`, `?:` and the comma can give an object itself. That costs a pointer
// here, so they do it only where it shows.
Value Translator::evaluate_place(const Expression& expression) {
  const NestingGuard guard(depth_, expression.where);
  const Expressions& operands = expression.operands;
  if (expression.kind == Expression::kAssignment)
    return assign_value(expression, /*wants_place=*/true);
  if (expression.kind == Expression::kConditional)
    return choose_value(expression, /*wants_place=*/true);
  const bool is_step = expression.kind == Expression::kPrefix && is_among(expression.text, "++ --");
  if (!is_step && (expression.kind != Expression::kBinary || expression.text != ","))
    return evaluate(expression);
  Sequence sequence(out_);
  if (is_step) {
    const Value place = sequence.pin(evaluate_place(*operands[0]));
    Value result = apply_unary(expression, place);
    if (place.type.is_struct()) return sequence.finish_place(std::move(result));
    sequence.run(result);
    return sequence.finish_place(place);
  }
  sequence.run(read(out_, evaluate(*operands[0])));
  const Setting position(out_.function.position,
                         std::max(Position::kLater, out_.function.position));
  return sequence.finish_place(evaluate_place(*operands[1]));
}

Value Translator::truth(Value value) {
  return coerce(std::move(value), scalar_type(Dtype::kBool), /*is_explicit=*/true);
}

// A string is true, as in `assert(k < n && "why")`.
Value Translator::test(const Expression& expression) {
  if (expression.kind == Expression::kString) return out_.literal({Dtype::kBool, 1});
  return truth(evaluate(expression));
}

// The code for an expression whose value is dropped.
std::string Translator::discard(const Expression& expression) {
  Value value;
  if (expression.kind == Expression::kPostfix) {
    value = evaluate_place(*expression.operands[0]);
    Expression step = expression;
    if (!value.type.definition)
      step.kind = Expression::kPrefix;  // which needs no copy of the old value
    value = apply_unary(step, std::move(value));
  } else {
    value = evaluate(expression);
  }
  if (expression.kind == Expression::kCall && value.watched_space)
    --out_.watchers_of(*value.watched_space);
  const bool is_store =
      expression.kind == Expression::kAssignment || is_among(expression.text, "++ --");
  if (!value.type.is_struct() || !value.place) value = read(out_, std::move(value));
  return (is_store && !value.place) || value.type.form == Type::kVoid
             ? value.code
             : explicit_cast(out_, value, {}).code;
}

Value Translator::literal(const Expression& expression) {
  return out_.literal(read_literal(expression.text, expression.where));
}

Value Translator::list(const Expression& expression) {
  Value result{{Type::kList}};
  result.items = evaluate_all(expression.operands);
  return result;
}

Value Translator::not_a_value(const Expression& expression) {
  if (expression.kind == Expression::kString) out_.fail("strings are only for printf and assert");
  out_.fail("expected a value, not {}",
            expression.kind == Expression::kType ? "a type" : "parentheses");
}

Value Translator::unary(const Expression& expression) {
  const Expression& operand = *expression.operands[0];
  const std::string_view op = expression.text;
  if (op == "!" && operand.kind == Expression::kString) return out_.literal({Dtype::kBool, 0});
  if (op == "&" && operand.kind == Expression::kSubscript) {
    const NestingGuard guard(depth_, operand.where);
    return apply_unary(expression, element(operand, /*is_for_address=*/true));
  }
  return apply_unary(expression,
                     is_among(op, "& ++ --") ? evaluate_place(operand) : evaluate(operand));
}

Value Translator::apply_unary(const Expression& expression, Value operand) {
  const std::string_view op = expression.text;
  const bool is_postfix = expression.kind == Expression::kPostfix;
  out_.move_to(expression.where);
  if (operand.type.definition) {
    std::vector<Value> operands{operand};
    if (is_postfix) operands.push_back(out_.integer(0));
    if (std::optional<Value> result = call_operator(op, operands)) {
      return op == "->" ? dereference(out_, std::move(*result)) : std::move(*result);
    }
    if (op != "&") operand = op == "!" ? truth(std::move(operand)) : to_builtin(std::move(operand));
  }
  if (is_among(op, "++ --") && operand.type.is_volatile && operand.place == Space::kShared) {
    Sequence sequence(out_);
    const Value after =
        assign_in_step(op == "++" ? "+=" : "-=", std::move(operand), out_.integer(1), sequence);
    if (!is_postfix) return after;
    return convert(out_, binary(out_, op == "++" ? "-" : "+", after, out_.integer(1)), after.type);
  }
  return (is_postfix ? postfix : prefix)(out_, op == "->" ? "*" : op, std::move(operand));
}

// Binary operators group to the left, so a loop takes those of `a + b + c` without nesting.
Value Translator::chain(const Expression& expression) {
  Expressions links;
  const Expression* first = &expression;
  for (; first->kind == Expression::kBinary; first = first->operands[0]) links.push_back(first);
  if (links.size() > kMaxChainLength) {
    out_.fail("more than {} operators in a row; split the expression", kMaxChainLength);
  }
  count_operations(links.size() - 1);

  Value left = evaluate(*first);
  for (auto link = links.rbegin(); link != links.rend(); ++link) {
    const std::string_view op = (*link)->text;
    const Expression& operand = *(*link)->operands[1];
    const bool may_skip_right = op == "&&" || op == "||";
    if (is_folding_ && may_skip_right && left.constant &&
        left.constant->is_zero() == (op == "&&")) {
      left = truth(std::move(left));
      continue;
    }
    out_.function.flow.read(left.output_bit);
    const OutputFlow::Outputs assigned = out_.function.flow.assigned;
    const Position position = may_skip_right ? Position::kConditional
                              : op == ","    ? Position::kLater
                                             : Position::kFirst;
    Value right = may_skip_right && operand.kind == Expression::kString
                      ? test(operand)
                      : evaluate_at(position, operand);
    out_.move_to((*link)->where);
    left = apply_binary(op, std::move(left), std::move(right));
    if (may_skip_right) out_.function.flow.assigned = assigned;
  }
  return left;
}

Value Translator::apply_binary(std::string_view op, Value left, Value right) {
  if ((left.type.definition || right.type.definition) && op != ",") {
    if (std::optional<Value> result = call_operator(op, {left, right})) return std::move(*result);
    const bool is_logical = op == "&&" || op == "||";
    for (Value* operand : {&left, &right}) {
      *operand = is_logical ? truth(std::move(*operand)) : to_builtin(std::move(*operand));
    }
  }
  return binary(out_, op, std::move(left), std::move(right));
}

Value Translator::choice(const Expression& expression) {
  return choose_value(expression, /*wants_place=*/false);
}

Value Translator::choose_value(const Expression& expression, bool wants_place) {
  const Expressions& operands = expression.operands;
  const Value condition = test(*operands[0]);
  if (is_folding_ && frame_.overload && condition.constant) {
    // A branch that calls the function at hand again may never end. It is taken to have the
    // other's type.
    const bool is_true = !condition.constant->is_zero();
    if (has_call(*operands[is_true ? 2 : 1], frame_.overload->function->name)) {
      return evaluate(*operands[is_true ? 1 : 2]);
    }
  }
  const Setting position(out_.function.position, Position::kConditional);
  const OutputFlow::Outputs before = out_.function.flow.assigned;
  Value if_true = wants_place ? evaluate_place(*operands[1]) : evaluate(*operands[1]);
  out_.function.flow.read(if_true.output_bit);
  const OutputFlow::Outputs after_true = std::exchange(out_.function.flow.assigned, before);
  Value if_false = wants_place ? evaluate_place(*operands[2]) : evaluate(*operands[2]);
  out_.function.flow.read(if_false.output_bit);
  out_.function.flow.assigned &= after_true;
  out_.move_to(expression.where);
  return join_branches(condition, std::move(if_true), std::move(if_false), wants_place);
}

Value Translator::join_branches(const Value& condition, Value if_true, Value if_false,
                                bool wants_place) {
  const bool are_places = if_true.place && if_false.place && is_same(if_true.type, if_false.type);
  if (are_places && wants_place && if_true.place == if_false.place) {
    return dereference(
        out_, conditional(out_, condition, address_of(out_, if_true), address_of(out_, if_false)));
  }
  if (!is_same(if_true.type, if_false.type) &&
      (if_true.type.is_struct() || if_false.type.is_struct())) {
    const bool takes_first = conversion_cost(if_false, {if_true.decayed()}, true).has_value();
    (takes_first ? if_false : if_true) =
        takes_first ? coerce(if_false, if_true.decayed()) : coerce(if_true, if_false.decayed());
  }
  Value result = conditional(out_, condition, std::move(if_true), std::move(if_false));
  result.stands_for_place = are_places;
  return result;
}

Value Translator::indexing(const Expression& expression) {
  return element(expression, /*is_for_address=*/false);
}

Value Translator::element(const Expression& expression, bool is_for_address) {
  std::vector<Value> operands = evaluate_all(expression.operands);
  out_.move_to(expression.where);
  if (operands[0].type.is_struct()) {
    if (std::optional<Value> result = call_operator("[]", operands)) return std::move(*result);
  }
  return subscript(out_, to_builtin(std::move(operands[0])), to_builtin(std::move(operands[1])),
                   is_for_address);
}

Value Translator::cast(const Expression& expression) {
  const Type type = resolve(*expression.type);
  std::vector<Value> operands = evaluate_all(expression.operands);
  out_.move_to(expression.where);
  return apply_cast(expression, type, std::move(operands));
}

Value Translator::apply_cast(const Expression& expression, const Type& type,
                             std::vector<Value> operands) {
  if (type.form == Type::kVoid && operands.empty()) return nothing();
  if (operands.size() != 1) return construct(type, std::move(operands), /*is_explicit=*/true);
  Value& operand = operands[0];
  const bool is_static = expression.text == "static_cast";
  if (expression.type->is_reference() &&
      (is_static ? binds_directly(operand, type) : operand.place.has_value())) {
    return dereference(out_, explicit_cast(out_, address_of(out_, std::move(operand)),
                                           pointer_to(type, Space::kGlobal)));
  }
  if (expression.text == "reinterpret_cast" && !type.is_pointer() &&
      !operand.decayed().is_pointer()) {
    out_.fail("reinterpret_cast to '{}' is not supported", describe(type));
  }
  const bool is_built_in =
      !type.is_struct() && !operand.type.is_struct() && operand.type.form != Type::kList;
  if (is_built_in || type.form == Type::kVoid) return explicit_cast(out_, std::move(operand), type);
  const Type target = adopt(type, operand);
  return coerce(std::move(operand), target, /*is_explicit=*/true);
}

Value Translator::size_of(const Expression& expression) {
  const Type type = type_of(*expression.operands[0]);
  require_complete(type, expression.where);
  const Layout layout = layout_of(type);
  return out_.literal(integer_constant(
      Dtype::kUInt64, expression.text == "sizeof" ? layout.size : layout.alignment));
}

}  // namespace clarray::dialect
