#include "dialect/syntax/parser.h"

namespace clarray::dialect {

Statement* Parser::make(Statement::Kind kind, const Token& token) {
  return &statements_.emplace_back(Statement{kind, token.where});
}

const Statement* Parser::statement() {
  const NestingGuard guard(depth_, peek().where);
  const std::string_view word = peek().text;
  if (word == "{") return block();
  if (word == "if") return if_chain();
  if (word == "for") return for_loop();
  if (word == "do") return do_loop();
  if (word == "while") return headed(Statement::kLoop);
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
  if (const Statement* result = declaration()) return result;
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
    branch->expression = parenthesized();
    branch->body = scoped_statement();
    *link = branch;
    link = &branch->otherwise;
    if (!accept("else")) return first;
  }
  *link = scoped_statement();
  return first;
}

const Statement* Parser::for_loop() {
  Statement* result = make(Statement::kLoop, take());
  const NameScope scope(*this);
  expect("(");
  result->setup = simple_statement();
  if (!next_is(";")) result->expression = expression();
  expect(";");
  if (!next_is(")")) result->step = expression();
  expect(")");
  result->body = scoped_statement();
  return result;
}

const Statement* Parser::do_loop() {
  Statement* result = make(Statement::kDo, take());
  result->body = scoped_statement();
  expect("while");
  result->expression = parenthesized();
  expect(";");
  return result;
}

// keyword (expression) body
const Statement* Parser::headed(Statement::Kind kind) {
  Statement* result = make(kind, take());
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
  if (kind == Statement::kReturn && !next_is(";")) result->expression = expression();
  expect(";");
  return result;
}

}  // namespace clarray::dialect
