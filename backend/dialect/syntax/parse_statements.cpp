#include "dialect/syntax/parser.h"

namespace clarray::dialect {
namespace {

[[noreturn]] void refuse_declaration(const Token& first) {
  fail_at(first.where,
          "a declaration in a condition is not supported; put it before the statement");
}

}  // namespace

Statement* Parser::make(Statement::Kind kind, const Token& token) {
  return &statements_.emplace_back(Statement{kind, token.where});
}

const Statement* Parser::statement() {
  const NestingGuard guard(depth_, peek().where);
  while (next_is("[") && peek(1).text == "[") position_ += after_brackets(0);  // [[fallthrough]]
  const std::string_view word = peek().text;
  if (word == "{") return block();
  if (word == "if") return if_chain();
  if (peek().kind == Token::kPragma || is_among(word, "for do while")) return loop();
  if (word == "switch") return headed(Statement::kSwitch);
  if (word == "case" || word == "default") return case_label();
  if (word == "break") return jump(Statement::kBreak);
  if (word == "continue") return jump(Statement::kContinue);
  if (word == "return") return jump(Statement::kReturn);
  return simple_statement();
}

const Statement* Parser::scoped_statement() {
  const NameScope scope(*this);
  return statement();
}

// What may open a `for`: a declaration, an expression or nothing, and a semicolon.
const Statement* Parser::simple_statement() {
  if (next_is(";")) return make(Statement::kBlock, take());
  if (starts_declaration()) return declaration(Context::kBlock);
  Statement* result = make(Statement::kExpression, peek());
  result->expression = expression();
  expect(";");
  return result;
}

const Statement* Parser::block() {
  Statement* result = make(Statement::kBlock, peek());
  expect("{");
  const NameScope scope(*this);
  while (!accept("}")) {
    if (peek().kind == Token::kEnd) fail_at(result->where, "this '{{' is never closed");
    if (!accept(";")) result->statements.push_back(statement());
  }
  return result;
}

// A loop takes each `else if`, so that a long chain does not count as nesting.
const Statement* Parser::if_chain() {
  const Statement* first = nullptr;
  const Statement** link = &first;
  for (size_t length = 1; next_is("if"); ++length) {
    const Token& keyword = take();
    if (length > kMaxChainLength) {
      fail_at(keyword.where, "more than {} branches in one if statement", kMaxChainLength);
    }
    Statement* branch =
        make(accept("constexpr") ? Statement::kIfConstexpr : Statement::kIf, keyword);
    if (starts_type_name(1)) refuse_declaration(peek(1));
    branch->expression = parenthesized();
    branch->body = scoped_statement();
    *link = branch;
    link = &branch->otherwise;
    if (!accept("else")) return first;
  }
  *link = scoped_statement();
  return first;
}

Statement* Parser::loop() {
  std::optional<const Expression*> unroll;
  if (peek().kind == Token::kPragma) {
    position_ += 2;
    unroll = peek().kind == Token::kPragmaEnd ? nullptr : assignment();
    if (peek().kind != Token::kPragmaEnd) fail_expecting("the end of the pragma");
    take();
  }
  Statement* result = next_is("for")  ? for_loop()
                      : next_is("do") ? do_loop()
                                      : headed(Statement::kLoop);
  result->unroll = unroll;
  return result;
}

Statement* Parser::for_loop() {
  Statement* result = make(Statement::kLoop, take());
  const NameScope scope(*this);
  expect("(");
  size_t end = 0;
  while (peek(end).kind != Token::kEnd && !is_among(peek(end).text, ": ; = ( {")) ++end;
  if (peek(end).text == ":") {
    result->kind = Statement::kRangeLoop;
    result->declarators.push_back(declarator(specifiers(), /*needs_name=*/true));
    expect(":");
    result->expression = expression();
    expect(")");
    declare(result->declarators[0].name, NameKind::kValue);
    result->body = scoped_statement();
    return result;
  }
  result->setup = simple_statement();
  if (!next_is(";")) result->expression = expression();
  expect(";");
  if (!next_is(")")) result->step = expression();
  expect(")");
  result->body = scoped_statement();
  return result;
}

Statement* Parser::do_loop() {
  Statement* result = make(Statement::kDo, take());
  result->body = scoped_statement();
  expect("while");
  result->expression = parenthesized();
  expect(";");
  return result;
}

// keyword (expression) body
Statement* Parser::headed(Statement::Kind kind) {
  Statement* result = make(kind, take());
  if (starts_type_name(1)) refuse_declaration(peek(1));
  result->expression = parenthesized();
  result->body = scoped_statement();
  return result;
}

const Statement* Parser::case_label() {
  const Token& keyword = take();
  Statement* result = make(Statement::kCase, keyword);
  if (keyword.text == "case") result->expression = assignment();
  expect(":");
  return result;
}

const Statement* Parser::jump(Statement::Kind kind) {
  Statement* result = make(kind, take());
  if (kind == Statement::kReturn && !next_is(";")) {
    result->expression = next_is("{") ? initializer() : expression();
  }
  expect(";");
  return result;
}

}  // namespace clarray::dialect
