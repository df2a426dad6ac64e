#include <map>

#include "dialect/syntax/parser.h"

namespace clarray::dialect {

int precedence_of(std::string_view op) {
  static const std::map<std::string_view, int> kPrecedence = {
      {"||", 1}, {"&&", 2}, {"|", 3}, {"^", 4},  {"&", 5},  {"==", 6},
      {"!=", 6}, {"<", 7},  {">", 7}, {"<=", 7}, {">=", 7}, {"<<", 8},
      {">>", 8}, {"+", 9},  {"-", 9}, {"*", 10}, {"/", 10}, {"%", 10}};
  const auto found = kPrecedence.find(op);
  return found == kPrecedence.end() ? 0 : found->second;
}

Expression* Parser::make(Expression::Kind kind, const Token& token, Expressions operands) {
  return &expressions_.emplace_back(Expression{kind, token.where, token.text, std::move(operands)});
}

Expression* Parser::make_with_type(Expression::Kind kind, const Token& token, TypeName type) {
  Expression* result = make(kind, token);
  result->type = &types_.emplace_back(std::move(type));
  return result;
}

const Expression* Parser::expression() {
  const Expression* left = assignment();
  while (next_is(",")) {
    const Token& comma = take();
    left = make(Expression::kBinary, comma, {left, assignment()});
  }
  return left;
}

const Expression* Parser::assignment() {
  const Expression* left = binary(1);
  const Token& op = peek();
  if (!is_among(op.text, "? = += -= *= /= %= &= |= ^= <<= >>=")) return left;
  const NestingGuard guard(depth_, take().where);
  if (op.text != "?") return make(Expression::kAssignment, op, {left, initializer()});
  const Expression* if_true = expression();
  expect(":");
  return make(Expression::kConditional, op, {left, if_true, assignment()});
}

const Expression* Parser::binary(int least_precedence) {
  const Expression* left = unary();
  while (precedence_of(peek().text) >= least_precedence) {
    if (is_in_angles_ && (next_is(">") || next_is(">>"))) break;
    const Token& op = take();
    if (op.text == "<<" && next_is("<")) {
      fail_at(op.where, "a launch with <<< is not supported; launch each kernel from the host");
    }
    const NestingGuard guard(depth_, op.where);
    left = make(Expression::kBinary, op, {left, binary(precedence_of(op.text) + 1)});
  }
  return left;
}

const Expression* Parser::unary() {
  const Token& token = peek();
  const NestingGuard guard(depth_, token.where);
  if (is_among(token.text, "+ - ! ~ * & ++ --")) {
    take();
    return make(Expression::kPrefix, token, {unary()});
  }
  if (token.text == "sizeof" || token.text == "alignof") return size_of();
  if (token.text != "(" || !starts_type_name(1)) return postfix();
  take();
  Expression* cast = make_with_type(Expression::kCast, token, type_name());
  expect(")");
  cast->operands = {next_is("{") ? initializer() : unary()};
  return cast;
}

const Expression* Parser::postfix() {
  for (const Expression* operand = primary();;) {
    const Token& token = peek();
    if (accept("[")) {
      const Setting outside(is_in_angles_, false);
      operand = make(Expression::kSubscript, token,
                     {operand, next_is("{") ? initializer() : expression()});
      expect("]");
    } else if (accept("(")) {
      Expression* call = make(Expression::kCall, token, list_until(")"));
      call->where = operand->where;
      call->operands.insert(call->operands.begin(), operand);
      operand = call;
    } else if (accept("++") || accept("--")) {
      operand = make(Expression::kPostfix, token, {operand});
    } else if (accept(".") || accept("->")) {
      if (token.text == "->") operand = make(Expression::kPrefix, token, {operand});
      Expression* member = make(Expression::kMember, peek(), {operand});
      member->name = member_name();
      operand = member;
    } else {
      return operand;
    }
  }
}

const Expression* Parser::primary() {
  const Token& token = peek();
  if (token.kind == Token::kNumber || token.kind == Token::kCharacter) {
    return make(Expression::kLiteral, take());
  }
  if (token.kind == Token::kString) {
    Expression* whole = make(Expression::kString, token);
    while (peek().kind == Token::kString) whole->operands.push_back(make(whole->kind, take()));
    return whole;
  }
  if (token.text == "(") return parenthesized();
  if (token.text == "[") {
    fail_at(token.where, "lambdas are not supported; use a function, or a struct with operator()");
  }
  if (is_among(token.text, "static_cast const_cast reinterpret_cast")) return named_cast();
  return starts_type() ? functional_cast() : named_value();
}

const Expression* Parser::named_value() {
  const Token& first = peek();
  Expression* result = make(Expression::kName, first);
  if (is_among(first.text, "true false nullptr this")) {
    result->name = &qualified_names_.emplace_back(Name{first.where, false, {{take().text}}});
    return result;
  }
  if (!is_identifier(first) && !is_among(first.text, ":: operator"))
    fail_expecting("an expression");
  // A call waits until it is translated, so that it does not spoil the module's other kernels.
  if (!starts_with(first.text, "__") || starts_with(first.text, "__asm") || peek(1).text != "(") {
    refuse_unsupported(first);
  }
  result->name = name();
  const std::string_view last = result->name->last().text;
  if (is_identifier(peek()) && entity_of(*result->name).kind == NameKind::kUndeclared) {
    fail_at(first.where, "unknown type '{}'", last);
  }
  if (next_is("<") && starts_type_name(1) && peek(1).text != "decltype") {
    fail_at(first.where, "'{}' takes no template arguments", last);
  }
  return result;
}

const Expression* Parser::named_cast() {
  const Token& keyword = take();
  expect("<");
  Expression* cast = make_with_type(Expression::kCast, keyword, type_name());
  if (!accept_closing_angle()) fail_expecting("'>'");
  cast->operands = {parenthesized()};
  return cast;
}

const Expression* Parser::functional_cast() {
  const Token& first = peek();
  Expression* cast = make_with_type(Expression::kCast, first, specifiers());
  if (next_is("{")) {
    cast->operands = {initializer()};
  } else {
    expect("(");
    cast->operands = list_until(")");
  }
  return cast;
}

const Expression* Parser::size_of() {
  const Token& keyword = take();
  if (!next_is("(") || !starts_type_name(1)) return make(Expression::kSizeof, keyword, {unary()});
  take();
  const Expression* type = type_operand();
  expect(")");
  return make(Expression::kSizeof, keyword, {type});
}

const Expression* Parser::parenthesized() {
  const Setting outside(is_in_angles_, false);
  expect("(");
  const Expression* inner = expression();
  expect(")");
  return inner;
}

const Expression* Parser::initializer() {
  if (!next_is("{")) return assignment();
  const Token& brace = take();
  const NestingGuard guard(depth_, brace.where);
  return make(Expression::kList, brace, list_until("}"));
}

// `(a, b)` or `{a, b}`
const Expression* Parser::direct_initializer() {
  if (next_is("{")) return initializer();
  const Token& bracket = peek();
  expect("(");
  return make(Expression::kArguments, bracket, list_until(")"));
}

const Expression* Parser::type_operand() {
  const Token& first = peek();
  return make_with_type(Expression::kType, first, type_name());
}

Expressions Parser::list_until(std::string_view closer) {
  const Setting outside(is_in_angles_, false);
  Expressions items;
  while (!accept(closer)) {
    items.push_back(initializer());
    if (!accept(",") && !next_is(closer)) fail_expecting(fmt::format("'{}'", closer));
  }
  return items;
}

}  // namespace clarray::dialect
