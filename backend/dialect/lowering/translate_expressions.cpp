#include "dialect/lowering/builtins.h"
#include "dialect/lowering/conversions.h"
#include "dialect/lowering/memory.h"
#include "dialect/lowering/operators.h"
#include "dialect/lowering/translator.h"

namespace clarray::dialect {

Value Translator::evaluate(const Expression& expression) {
  const NestingGuard guard(depth_, expression.where);
  out_.where = expression.where;
  count_operations(1);
  // Calling through a pointer keeps the handlers' locals out of this frame, which every level of
  // nesting repeats.
  Value (Translator::*handler)(const Expression&) = &Translator::not_a_value;
  switch (expression.kind) {
    // clang-format off
    case Expression::kLiteral:     handler = &Translator::literal; break;
    case Expression::kName:        handler = &Translator::name; break;
    case Expression::kPrefix:
    case Expression::kPostfix:
    case Expression::kMember:      handler = &Translator::unary; break;
    case Expression::kBinary:      handler = &Translator::chain; break;
    case Expression::kAssignment:  handler = &Translator::assignment; break;
    case Expression::kConditional: handler = &Translator::choice; break;
    case Expression::kSubscript:   handler = &Translator::indexing; break;
    case Expression::kCall:        handler = &Translator::call; break;
    case Expression::kCast:        handler = &Translator::cast; break;
    case Expression::kSizeof:      handler = &Translator::size_of; break;
    case Expression::kString:
    case Expression::kType:
    case Expression::kList:        break;
      // clang-format on
  }
  Value value = (this->*handler)(expression);
  out_.where = expression.where;
  return value;
}

std::vector<Value> Translator::evaluate_all(const Expressions& expressions) {
  std::vector<Value> values;
  for (const Expression* expression : expressions) values.push_back(evaluate(*expression));
  return values;
}

// A string is true, as in `assert(k < n && "why")`.
Value Translator::test(const Expression& expression) {
  if (expression.kind == Expression::kString) return out_.literal({Dtype::kBool, 1});
  return convert(out_, evaluate(expression), Dtype::kBool);
}

// The code for an expression whose value is dropped.
std::string Translator::discard(const Expression& expression) {
  if (expression.kind == Expression::kPostfix) {
    Expression as_prefix = expression;  // which needs no copy of the old value
    as_prefix.kind = Expression::kPrefix;
    return discard(as_prefix);
  }
  const bool is_store =
      expression.kind == Expression::kAssignment || is_among(expression.text, "++ --");
  const Value value = read(out_, evaluate(expression));
  return is_store || value.type.form == Type::kVoid ? value.code : "(void)" + value.code;
}

Value Translator::literal(const Expression& expression) {
  return out_.literal(read_literal(expression.text, expression.where));
}

Value Translator::name(const Expression& expression) {
  const std::string_view name = expression.text;
  const Symbol* symbol = scope_->find(name);
  if (const Value* value = std::get_if<Value>(symbol)) return *value;
  if (const auto* index = std::get_if<ElementIndex>(symbol)) {
    uses_index_ = true;
    return index->value;
  }
  if (const auto* unavailable = std::get_if<Unavailable>(symbol)) {
    out_.fail("'{}' {}", name, unavailable->reason);
  }
  if (const std::optional<Constant> constant = builtin_constant(name))
    return out_.literal(*constant);
  if (overloads_.count(name) || is_builtin_function(name)) {
    out_.fail("'{}' is a function, and can only be called", name);
  }
  out_.fail("unknown name '{}'", name);
}

Value Translator::not_a_value(const Expression& expression) {
  if (expression.kind == Expression::kString) out_.fail("strings are not supported");
  out_.fail("expected a value, not {}", expression.kind == Expression::kList ? "a list" : "a type");
}

Value Translator::unary(const Expression& expression) {
  const std::string_view op = expression.text;
  Value operand = op == "!" ? test(*expression.operands[0]) : evaluate(*expression.operands[0]);
  out_.where = expression.where;
  if (expression.kind == Expression::kMember) return member(out_, operand, op);
  return (expression.kind == Expression::kPrefix ? prefix : postfix)(out_, op, std::move(operand));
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
    const bool may_skip_right = op == "&&" || op == "||";
    left = read(out_, std::move(left));
    const OutputFlow::Outputs assigned = out_.function.flow.assigned;
    Value right = may_skip_right ? test(*(*link)->operands[1]) : evaluate(*(*link)->operands[1]);
    out_.where = (*link)->where;
    left = binary(out_, op, std::move(left), std::move(right));
    if (may_skip_right) out_.function.flow.assigned = assigned;
  }
  return left;
}

// C++17 evaluates the right side first and C may not, which shows if either changes something.
Value Translator::assignment(const Expression& expression) {
  const size_t side_effects = out_.side_effects;
  Value value = read(out_, evaluate(*expression.operands[1]));
  Value place = evaluate(*expression.operands[0]);
  out_.where = expression.where;
  Sequence sequence(out_);
  if (out_.side_effects != side_effects && !value.constant) value = sequence.save(std::move(value));
  return sequence.finish(assign(out_, expression.text, std::move(place), std::move(value)));
}

Value Translator::choice(const Expression& expression) {
  const Value condition = test(*expression.operands[0]);
  const OutputFlow::Outputs before = out_.function.flow.assigned;
  Value if_true = read(out_, evaluate(*expression.operands[1]));
  const OutputFlow::Outputs after_true = std::exchange(out_.function.flow.assigned, before);
  Value if_false = read(out_, evaluate(*expression.operands[2]));
  out_.function.flow.assigned &= after_true;
  out_.where = expression.where;
  return conditional(out_, condition, std::move(if_true), std::move(if_false));
}

Value Translator::indexing(const Expression& expression) {
  Value base = evaluate(*expression.operands[0]);
  const Expression& index = *expression.operands[1];
  const bool is_list = index.kind == Expression::kList;
  std::vector<Value> indices = evaluate_all(is_list ? index.operands : Expressions{&index});
  out_.where = expression.where;
  return is_list ? raw_element(out_, base, std::move(indices))
                 : subscript(out_, std::move(base), std::move(indices[0]));
}

Value Translator::cast(const Expression& expression) {
  const Type type = resolve(*expression.type);
  Value operand = expression.operands.empty() ? zero_of(out_, scalar_type(Dtype::kInt32))
                                              : evaluate(*expression.operands[0]);
  out_.where = expression.where;
  if (expression.type->is_reference) out_.fail("casts to references are not supported");
  if (expression.text == "reinterpret_cast" && !type.is_pointer()) {
    out_.fail("reinterpret_cast to '{}' is not supported", describe(type));
  }
  return explicit_cast(out_, std::move(operand), type);
}

Value Translator::size_of(const Expression& expression) {
  const Type type = type_of(*expression.operands[0]);
  if (!type.is_scalar() && !type.is_pointer() && type.form != Type::kArray) {
    fail_at(expression.where, "'{}' has no size", describe(type));
  }
  const int64_t bytes = type.is_pointer() ? 8 : element_count(type) * itemsize(type.dtype);
  return out_.literal(integer_constant(Dtype::kUInt64, bytes));
}

}  // namespace clarray::dialect
