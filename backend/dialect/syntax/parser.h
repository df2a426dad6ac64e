// A recursive-descent parser for the part of C++ that kernels use.
#pragma once

#include <algorithm>
#include <deque>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "dialect/syntax/lexer.h"
#include "dialect/syntax/tree.h"

namespace clarray::dialect {

// These are other names for the scope that holds the built-in names.
constexpr std::string_view kLibraryNamespaces[] = {"std", "thrust", "cuda"};

// Throws if a name that the source has not declared is one of C++'s or CUDA's that cannot be
// translated.
void refuse_unsupported(std::string_view name, Location where);

// Gives a variable a value for as long as it lives.
template <typename T>
class Setting {
 public:
  Setting(T& variable, T value)
      : variable_(variable), before_(std::exchange(variable, std::move(value))) {}
  ~Setting() { variable_ = std::move(before_); }
  Setting(const Setting&) = delete;
  Setting& operator=(const Setting&) = delete;

 private:
  T& variable_;
  T before_;
};

// Adds a namespace to those that a scope uses, and with it those that it uses itself.
template <typename Scope>
void use_namespace(std::vector<Scope*>& used, Scope* target, std::vector<Scope*> others,
                   Location where) {
  others.push_back(target);
  for (Scope* scope : others) {
    if (std::find(used.begin(), used.end(), scope) == used.end()) used.push_back(scope);
  }
  if (used.size() > kMaxUsedNamespaces) {
    fail_at(where, "a scope may use at most {} namespaces", kMaxUsedNamespaces);
  }
}

// One parser reads all the sections of a kernel, since each sees the names of those before it.
// The trees live as long as the parser.
class Parser {
 public:
  Parser();

  // C++ cannot be parsed without knowing which names are types and templates.
  enum class NameKind : uint8_t {
    kUndeclared,
    kValue,
    kType,
    kTemplate,  // of a function or a variable
    kTypeTemplate,
    kNamespace
  };
  void declare(std::string_view name, NameKind kind) { scope_->entries[name] = {kind}; }
  void declare_built_in(std::string_view name, NameKind kind) { library_->entries[name] = {kind}; }
  // Later names go in a scope inside the file's.
  void leave_file() { scope_ = new_scope(file_); }

  Statements parse_file(Tokens tokens);
  Statements parse_library(Tokens tokens);
  // The last statement may lack its semicolon. Only a block keeps its names to itself.
  Statements parse_statements(Tokens tokens);
  Statements parse_block(Tokens tokens);
  const Expression& parse_expression(Tokens tokens);
  const Expression& parse_arguments(Tokens tokens);
  TypeName parse_type(Tokens tokens);

 private:
  struct Names;
  struct Entity {
    NameKind kind = NameKind::kUndeclared;
    Names* members = nullptr;  // of a namespace, or of a type that is known to have some
  };
  struct Names {
    Names* parent = nullptr;
    std::unordered_map<std::string_view, Entity> entries;
    std::vector<Names*> used;  // by `using namespace`
    std::unordered_multimap<std::string_view, Function*> prototypes;
    std::string_view type_name;                               // of a struct
    const TemplateParameters* template_parameters = nullptr;  // of a struct
  };
  class NameScope : Setting<Names*> {
   public:
    explicit NameScope(Parser& parser) : Setting(parser.scope_, parser.new_scope(parser.scope_)) {}
  };
  enum class Context : uint8_t { kFile, kStruct, kBlock };
  // A declaration, as far as it has been read.
  struct Head {
    Context context;
    Names* home;  // which gets its names
    const TemplateParameters* template_parameters = nullptr;
    Storage storage;
    const Statement* definition = nullptr;
  };
  // A member function's body is read after the struct's last member, since it sees them all.
  struct Postponed {
    Function* function;
    Names* scope;
    size_t position;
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
  size_t after_brackets(size_t ahead) const;
  void refuse_unsupported(const Token& token) const;
  [[noreturn]] void fail_expecting(std::string_view expected) const;

  // parse_names.cpp
  Names* new_scope(Names* parent) { return &names_.emplace_back(Names{parent}); }
  Entity find(std::string_view name, bool is_qualifier = false) const;
  Entity find_member(const Names* names, std::string_view name) const;
  Entity entity_of(const Name& name) const;
  std::pair<Entity, size_t> scan_name(size_t ahead) const;
  size_t after_template_arguments(size_t ahead) const;
  Name* name();
  Name* member_name();
  std::string_view operator_name();
  Expressions template_arguments();
  const Expression* template_argument();
  bool accept_closing_angle();

  // parse_expressions.cpp
  Expression* make(Expression::Kind kind, const Token& token, Expressions operands = {});
  Expression* make_with_type(Expression::Kind kind, const Token& token, TypeName type);
  const Expression* expression();
  const Expression* assignment();
  const Expression* binary(int least_precedence);
  const Expression* unary();
  const Expression* postfix();
  const Expression* primary();
  const Expression* named_value();
  const Expression* named_cast();
  const Expression* functional_cast();
  const Expression* size_of();
  const Expression* parenthesized();
  const Expression* initializer();
  const Expression* direct_initializer();
  const Expression* type_operand();
  Expressions list_until(std::string_view closer);

  // parse_types.cpp
  bool starts_type(size_t ahead = 0) const;
  bool starts_type_name(size_t ahead = 0) const;
  bool starts_constructor() const;
  TypeName specifiers(Head* head = nullptr);
  bool qualifier(TypeName& type, Storage& storage);
  bool attribute(const Expression*& alignment);
  void base_type(TypeName& type, Head* head);
  void indirection(TypeName& type);
  void extents(TypeName& type);
  TypeName type_name();
  Declarator declarator(TypeName type, bool needs_name);

  // parse_declarations.cpp
  bool starts_declaration() const;
  Statements declarations_until_brace(Context context);
  const Statement* declaration(Context context);
  const Statement* declaration_after_template(Head& head);
  const Statement* variables(const TypeName& base, const Head& head);
  const Statement* using_declaration(const Head& head);
  const Statement* static_assertion();
  const Statement* name_space();
  const TemplateParameters* template_parameters();

  // parse_functions.cpp
  bool starts_function(Context context) const;
  const Statement* function(const TypeName& result, const Head& head);
  Names* function_name(Function& function, const Head& head);
  void function_signature(Function& function);
  void function_body(Function& function);
  void skip_function_body();
  void define_member(Function& function, Names& owner);
  Function* prototype_of(const Function& function, const Names& owner) const;

  // parse_structs.cpp
  const Name* type_definition(Head* head);
  void struct_body(TypeDefinition& definition, Names& members);
  void enum_body(TypeDefinition& definition, Names& members, Names& home);

  // parse_statements.cpp
  Statement* make(Statement::Kind kind, const Token& token);
  const Statement* statement();
  const Statement* scoped_statement();
  const Statement* simple_statement();
  const Statement* block();
  const Statement* if_chain();
  Statement* loop();
  Statement* for_loop();
  Statement* do_loop();
  Statement* headed(Statement::Kind kind);
  const Statement* case_label();
  const Statement* jump(Statement::Kind kind);

  Tokens tokens_;
  size_t position_ = 0;
  int depth_ = 0;
  bool is_in_angles_ = false;  // so `>` ends a list of template arguments
  std::deque<Names> names_;
  Names *library_, *file_, *scope_;
  std::unordered_set<std::string_view> member_templates_;
  std::vector<Postponed> postponed_;

  TextPool pool_;
  std::deque<Expression> expressions_;
  std::deque<Name> qualified_names_;
  std::deque<TypeName> types_;
  std::deque<Statement> statements_;
  std::deque<Function> functions_;
  std::deque<TypeDefinition> definitions_;
  std::deque<TemplateParameters> template_heads_;
};

}  // namespace clarray::dialect
