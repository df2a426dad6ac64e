// Walks syntax trees, resolves their names and types, and writes them as OpenCL C.
//
// A function from the preamble is translated at its first call, once for each set of template
// arguments and of spaces that its pointers and references reach. It goes into the file ahead of
// its caller, and one that is never called is never translated.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <variant>
#include <vector>

#include "dialect/lowering/emitter.h"
#include "dialect/syntax/tree.h"

namespace clarray::dialect {

// A name that stands for no value here, and why.
struct Unavailable {
  std::string reason;
};

// `i` or one of its kin.
struct ElementIndex {
  Value value;
};

using Symbol = std::variant<Type, Value, ElementIndex, Unavailable>;
using Symbols = std::unordered_map<std::string_view, Symbol>;

class Translator {
 public:
  // The names declared while it lives. It hides the scopes between `parent` and itself.
  class Scope {
   public:
    explicit Scope(Translator& translator) : Scope(translator, translator.scope_) {}
    Scope(Translator& translator, const Scope* parent, Symbols symbols = {});
    ~Scope() { translator_.scope_ = previous_; }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

    const Symbol* find(std::string_view name) const;

    Symbols symbols;

   private:
    Translator& translator_;
    const Scope* parent_;
    Scope* previous_;
  };

  // `types` are the names that the preamble may use, and may hide.
  Translator(Emitter& out, Symbols types);

  void translate_preamble(const Statements& statements);
  void translate(const Statements& statements);
  // As a loop over elements would run them: `continue` and `break` end this element.
  void translate_element(const Statements& statements);
  // The code of an expression, converted to `dtype`.
  std::string translate_value(const Expression& expression, Dtype dtype);
  // `deduce_from` is the initializer that gives `auto` its type.
  Type resolve(const TypeName& name, const Value* deduce_from = nullptr);

  bool uses_index() const { return uses_index_; }
  bool loops() const { return loops_; }

 private:
  struct Overload {
    const Function* function;
    size_t order;  // a function sees the overloads up to its own
  };
  // An overload that can take a call's arguments.
  struct Match {
    Overload overload;
    Symbols template_arguments;
    std::vector<Type> parameters;
    std::vector<int> costs;  // of converting each argument; 0 if it needs no conversion
    std::optional<Overload> specialization;

    const Overload& definition() const { return specialization ? *specialization : overload; }
  };
  struct Instance {
    std::string name;
    std::optional<Type> result;  // absent while it is being translated
    size_t operations = 0;       // with its own calls inlined
  };
  // What the statements of the function at hand need to know.
  struct Frame {
    const Overload* overload = nullptr;  // null in the kernel itself
    std::optional<Type> result;          // absent until the first `return`
    int loops = 0;
    int switches = 0;
    bool is_in_element = false;
  };

  // translator.cpp
  void declare(std::string_view name, Symbol symbol);
  void count_operations(size_t count);
  Type resolve_base(const TypeName& name, const Value* deduce_from);
  void resolve_extents(const TypeName& name, Type& type);
  Type type_of(const Expression& expression);
  Constant constant_of(const Expression& expression, Dtype dtype);

  // translate_expressions.cpp
  Value evaluate(const Expression& expression);
  std::vector<Value> evaluate_all(const Expressions& expressions);
  Value test(const Expression& expression);
  std::string discard(const Expression& expression);
  Value literal(const Expression& expression);
  Value name(const Expression& expression);
  Value not_a_value(const Expression& expression);
  Value unary(const Expression& expression);
  Value chain(const Expression& expression);
  Value assignment(const Expression& expression);
  Value choice(const Expression& expression);
  Value indexing(const Expression& expression);
  Value cast(const Expression& expression);
  Value size_of(const Expression& expression);

  // translate_declarations.cpp
  void declare_variable(const Declarator& declarator);
  void declare_constant(const Declarator& declarator);
  void declare_array(const Declarator& declarator, Type type, Space space);
  void flatten(const Expression& list, const Type& type, std::vector<Value>& elements);
  std::string array_initializer(const Expression& list, Type& type);
  std::optional<Value> initial_value(const Declarator& declarator);
  void declare_named(std::string_view name, const Value& variable, bool is_reference);

  // translate_statements.cpp
  void statement(const Statement& statement);
  void nested(const Statement& body);
  void if_chain(const Statement& first);
  void loop(const Statement& statement);
  void do_loop(const Statement& statement);
  void switch_on(const Statement& statement);
  void jump(const Statement& statement);
  void return_from(const Statement& statement);

  // overloads.cpp
  std::optional<Match> choose_overload(const Expression& call, const std::vector<Value>& arguments);
  std::optional<Match> match(const Overload& overload, const std::vector<Symbol>& given,
                             const std::vector<Value>& arguments);
  bool bind_template(const Function& function, const std::vector<Symbol>& given,
                     const std::vector<Value>& arguments);
  void specialize(Match& chosen);
  Symbol template_argument(const Expression& expression);
  std::vector<Overload> overloads_of(std::string_view name);

  // translate_calls.cpp
  Value call(const Expression& expression);
  Value assertion(const Expression& expression);
  Value call_overload(const Match& match, std::vector<Value> arguments);
  const Instance& instantiate(const Match& match, const std::vector<Value>& arguments);
  Type define(const Match& match, const std::vector<Value>& arguments, std::string_view name);

  Emitter& out_;
  Scope* scope_ = nullptr;
  Scope given_types_;
  Scope file_scope_;
  Frame frame_;
  std::unordered_map<std::string_view, std::vector<Overload>> overloads_;
  std::unordered_map<std::string_view, size_t> prototypes_;  // the order of a name's first
  std::map<std::pair<const Function*, std::string>, Instance> instances_;
  size_t operations_ = 0;
  int depth_ = 0;
  bool uses_index_ = false;
  bool loops_ = false;
};

// Equal for two template arguments just when they are the same.
std::string signature(const Symbol& template_argument);

}  // namespace clarray::dialect
