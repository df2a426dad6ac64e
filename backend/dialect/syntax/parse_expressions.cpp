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
  if (op.text != "?") return make(Expression::kAssignment, op, {left, assignment()});
  const Expression* if_true = expression();
  expect(":");
  return make(Expression::kConditional, op, {left, if_true, assignment()});
}

const Expression* Parser::binary(int least_precedence) {
  const Expression* left = unary();
  while (precedence_of(peek().text) >= least_precedence) {
    const Token& op = take();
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
  if (token.text == "sizeof") return size_of();
  if (token.text != "(" || !starts_type_name(1)) return postfix();
  take();
  Expression* cast = make_with_type(Expression::kCast, token, type_name());
  expect(")");
  cast->operands = {unary()};
  return cast;
}

const Expression* Parser::postfix() {
  for (const Expression* operand = primary();;) {
    const Token& token = peek();
    if (accept("[")) {
      operand = make(Expression::kSubscript, token,
                     {operand, next_is("{") ? initializer() : expression()});
      expect("]");
    } else if (accept("++") || accept("--")) {
      operand = make(Expression::kPostfix, token, {operand});
    } else if (accept(".")) {
      operand = make(Expression::kMember, expect_identifier(), {operand});
      if (operand->text != "ndim" && accept("(")) expect(")");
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
    while (peek().kind == Token::kString) take();
    return make(Expression::kString, token);
  }
  if (token.text == "(") return parenthesized();
  if (token.text == "[") fail_at(token.where, "lambdas are not supported");
  if (is_among(token.text, "true false nullptr")) return make(Expression::kName, take());
  if (is_among(token.text, "static_cast const_cast reinterpret_cast")) return named_cast();
  if (starts_type()) return functional_cast();
  if (token.text == "::" && peek(2).text == "(") take();  // every function is global
  if (!is_identifier(peek())) fail_expecting("an expression");
  return name_or_call();
}

const Expression* Parser::name_or_call() {
  const Token& name = take();
  refuse_unsupported(name);
  const NameKind kind = kind_of_name(name);
  if (kind == NameKind::kUndeclared && is_identifier(peek())) {
    fail_at(name.where, "unknown type '{}'", name.text);
  }
  if (kind != NameKind::kTemplate && next_is("<") && starts_type_name(1) &&
      peek(1).text != "decltype") {
    fail_at(name.where, "'{}' takes no template arguments", name.text);
  }
  const bool has_template_arguments = kind == NameKind::kTemplate && next_is("<");
  if (!has_template_arguments && !next_is("(")) return make(Expression::kName, name);
  Expression* call = make(Expression::kCall, name);
  if (has_template_arguments) call->template_arguments = template_arguments();
  expect("(");
  call->operands = list_until(")");
  return call;
}

const Expression* Parser::named_cast() {
  const Token& keyword = take();
  expect("<");
  Expression* cast = make_with_type(Expression::kCast, keyword, type_name());
  expect(">");
  cast->operands = {parenthesized()};
  return cast;
}

const Expression* Parser::functional_cast() {
  const Token& first = peek();
  Expression* cast = make_with_type(Expression::kCast, first, specifiers());
  const bool is_braced = accept("{");
  if (!is_braced) expect("(");
  cast->operands = list_until(is_braced ? "}" : ")");
  if (cast->operands.size() > 1) fail_at(first.where, "a cast takes one value");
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

const Expression* Parser::type_operand() {
  const Token& first = peek();
  return make_with_type(Expression::kType, first, type_name());
}

Expressions Parser::list_until(std::string_view closer) {
  Expressions items;
  while (!accept(closer)) {
    items.push_back(initializer());
    if (!accept(",") && !next_is(closer)) fail_expecting(fmt::format("'{}'", closer));
  }
  return items;
}

Expressions Parser::template_arguments() {
  expect("<");
  Expressions arguments;
  while (!accept(">")) {
    if (!arguments.empty()) expect(",");
    arguments.push_back(starts_type_name() ? type_operand() : binary(precedence_of("<<")));
  }
  return arguments;
}

}  // namespace clarray::dialect
