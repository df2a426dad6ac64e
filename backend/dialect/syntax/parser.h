// A recursive-descent parser for the part of C++ that kernels use.
#pragma once

#include <deque>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "dialect/syntax/lexer.h"
#include "dialect/syntax/tree.h"

namespace clarray::dialect {

// One parser reads all the sections of a kernel, since each sees the names of those before it.
// The trees live as long as the parser.
class Parser {
 public:
  // C++ cannot be parsed without knowing which names are types and templates.
  enum class NameKind : uint8_t { kUndeclared, kValue, kType, kTemplate };
  void declare(std::string_view name, NameKind kind) { scopes_.back()[name] = kind; }

  Statements parse_file(Tokens tokens);
  // The last statement may lack its semicolon. Only a block keeps its names to itself.
  Statements parse_statements(Tokens tokens);
  Statements parse_block(Tokens tokens);
  const Expression& parse_expression(Tokens tokens);
  TypeName parse_type(Tokens tokens);

 private:
  class NameScope {
   public:
    explicit NameScope(Parser& parser) : parser_(parser) { parser.scopes_.emplace_back(); }
    ~NameScope() { parser_.scopes_.pop_back(); }

   private:
    Parser& parser_;
  };

  // parser.cpp
  void start(Tokens tokens);
  void expect_end();
  const Token& peek(size_t ahead = 0) const;
  const Token& take();
  bool next_is(std::string_view text) const { return peek().text == text; }
  bool accept(std::string_view text);
  void expect(std::string_view text);
  bool is_identifier(const Token& token) const;
  const Token& expect_identifier();
  NameKind kind_of_name(const Token& token) const;
  void refuse_unsupported(const Token& token) const;
  [[noreturn]] void fail_expecting(std::string_view expected) const;

  // parse_expressions.cpp
  Expression* make(Expression::Kind kind, const Token& token, Expressions operands = {});
  Expression* make_with_type(Expression::Kind kind, const Token& token, TypeName type);
  const Expression* expression();
  const Expression* assignment();
  const Expression* binary(int least_precedence);
  const Expression* unary();
  const Expression* postfix();
  const Expression* primary();
  const Expression* name_or_call();
  const Expression* named_cast();
  const Expression* functional_cast();
  const Expression* size_of();
  const Expression* parenthesized();
  const Expression* initializer();
  const Expression* type_operand();
  Expressions list_until(std::string_view closer);
  Expressions template_arguments();

  // parse_declarations.cpp
  bool starts_type(size_t ahead = 0) const;
  bool starts_type_name(size_t ahead = 0) const;
  TypeName specifiers();
  void base_type(TypeName& type);
  void indirection(TypeName& type);
  void extents(TypeName& type);
  TypeName type_name();
  Declarator declarator(TypeName type, bool needs_name);
  const Statement* declaration();
  const Statement* variables(const TypeName& base);
  const Statement* aliases();
  const Statement* static_assertion();
  const Statement* file_declaration();
  bool starts_function() const;
  void template_parameters(Function& function);
  void function_signature(Function& function);

  // parse_statements.cpp
  Statement* make(Statement::Kind kind, const Token& token);
  const Statement* statement();
  const Statement* scoped_statement();
  const Statement* simple_statement();
  const Statement* block();
  const Statement* if_chain();
  const Statement* for_loop();
  const Statement* do_loop();
  const Statement* headed(Statement::Kind kind);
  const Statement* case_label();
  const Statement* jump(Statement::Kind kind);

  Tokens tokens_;
  size_t position_ = 0;
  int depth_ = 0;
  std::vector<std::unordered_map<std::string_view, NameKind>> scopes_{1};

  std::deque<Expression> expressions_;
  std::deque<TypeName> types_;
  std::deque<Statement> statements_;
  std::deque<Function> functions_;
};

}  // namespace clarray::dialect
