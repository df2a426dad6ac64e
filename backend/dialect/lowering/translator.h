// Walks syntax trees, resolves their names and types, and writes them as OpenCL C.
//
// A function is translated at its first call, once for each set of template arguments and of
// spaces that its pointers and references reach. It goes into the file ahead of its caller, and
// one that is never called is never translated.
#pragma once

#include <deque>

#include "dialect/lowering/emitter.h"
#include "dialect/lowering/scope.h"
#include "dialect/syntax/parser.h"

namespace clarray::dialect {

class Sequence;

class Translator {
 public:
  // A new scope, for as long as it lives. It hides those between `parent` and itself.
  class Nested : Setting<std::shared_ptr<Scope>> {
   public:
    explicit Nested(Translator& translator) : Nested(translator, translator.scope_.get()) {}
    Nested(Translator& translator, Scope* parent, Symbols symbols = {})
        : Setting(translator.scope_, std::make_shared<Scope>(parent, std::move(symbols))) {}
  };

  // A parameter, as a call sees it. A member function's first is its object.
  struct Formal {
    Type type;
    Reference reference = Reference::kNone;
    const Declarator* declarator = nullptr;
  };
  // An overload that can take a call's arguments.
  struct Match {
    const Overload& definition() const { return specialization ? *specialization : overload; }

    Overload overload;
    Symbols template_arguments;
    std::vector<Formal> formals;
    std::vector<int> costs;          // of converting each argument; 0 if it needs no conversion
    std::vector<int> binding_costs;  // which tell two references to one type apart
    bool drops_object = false;       // a static function that is called on one
    std::optional<Overload> specialization;
  };

  explicit Translator(Emitter& out);

  // The outermost scope holds the built-in names, and the user's file may hide them.
  void declare_built_in(std::string_view name, Symbol symbol) {
    library_->symbols[name] = std::move(symbol);
  }
  void redeclare(std::string_view name, Symbol symbol) {
    scope_->symbols[name] = std::move(symbol);
  }
  void translate_library(const Statements& statements);
  void translate_file(const Statements& statements);
  void translate(const Statements& statements);
  // As a loop over elements would run them: `continue` and `break` end this element.
  void translate_element(const Statements& statements);
  // A value of `type`, made as a variable with this initializer would be.
  Value initialize(const Type& type, const Expression* initializer);
  Value cast_to(const Type& type, const Expression& expression);
  // `deduce_from` is the initializer that gives `auto` its type.
  Type resolve(const TypeName& name, const Value* deduce_from = nullptr);

  // The __global__ function that `name` names, and a call of it.
  Match find_kernel(const Expression& name);
  Value call_overload(const Match& match, std::vector<Value> arguments);

  const std::deque<ModuleVariable>& module_variables() const { return module_variables_; }
  bool uses_index() const { return uses_index_; }
  bool loops() const { return loops_; }

 private:
  struct Call {
    std::string_view name;
    Location where;
    std::vector<Value> arguments;
    std::optional<std::vector<Symbol>> template_arguments;
    enum Form : uint8_t { kPlain, kOnObject, kOperator } form = kPlain;
    bool is_implicit = false;  // a conversion, which takes no explicit function and no other
  };
  struct Instance {
    std::string name;
    std::optional<Type> result;  // absent while it is being translated
    bool gives_place = false;    // the result is a pointer that stands for a reference
    bool waits = false;
    bool has_effects = false;
    size_t operations = 0;  // with its own calls inlined
    int64_t private_bytes = 0;
    std::vector<std::string> parameters;
  };
  // What the statements of the function at hand need to know.
  struct Frame {
    const Overload* overload = nullptr;  // null in an elementwise kernel itself
    std::string template_key;
    std::optional<Value> self;   // *this
    std::optional<Type> result;  // absent until the first `return`
    bool gives_place = false;
    int loops = 0;
    int switches = 0;
    bool is_in_element = false;
  };
  // The template parameters that are being deduced.
  struct Deduction {
    bool is_open(const Name* name) const;

    const TemplateParameters& parameters;
    size_t given = 0;
    Symbols bound;
  };
  // Thrown where a template's signature names a member that is not there, as enable_if arranges.
  struct SubstitutionFailure {};
  // The values of a list in braces, as they are dealt out to an aggregate's parts.
  struct Items {
    bool are_spent() const { return next == values.size(); }

    const std::vector<Value>& values;
    size_t next = 0;
  };
  struct Filling {
    Sequence* ahead = nullptr;     // works out the values that are not constants, if not null
    std::string* bytes = nullptr;  // gets the constants, if not null
    bool is_constant = true;
  };

  // translator.cpp
  void count_operations(size_t count);
  void declare(std::string_view name, Symbol symbol);
  Scope* keep_scope(Scope* parent, Symbols symbols = {});
  void declaration(const Statement& item);
  void declare_function(const Function& function);
  void open_namespace(const Statement& item);
  void use(const Statement& item);
  Type type_of(const Expression& expression);
  Constant constant_of(const Expression& expression, Dtype dtype);

  // translate_names.cpp
  using Filter = bool (*)(const Symbol&);
  std::vector<const Symbol*> search(const Scope* from, bool is_qualified, std::string_view name,
                                    Filter accepts);
  const Scope* qualifier_of(const Name& name);
  const Symbol* lookup(const Name& name);
  const Symbol* with_arguments(const Symbol* symbol, const Name::Part& part, Location where);
  bool sees_builtin(const Name& function);
  Overloads overloads_of(const Name& name, const std::vector<Value>& arguments);
  Value name(const Expression& expression);
  Value value_of(const Symbol& symbol, std::string_view name);
  std::optional<Value> listed_field(const Expression& object, std::string_view name);
  Value member(const Expression& expression);
  Value member_of(Value object, const Name& name);
  void settle(LatePointer& pointer, const Value& first);

  // translate_types.cpp
  Type resolve_base(const TypeName& name, const Value* deduce_from);
  Type add_layer(Type type, const TypeName::Layer& layer, Location where);
  void require_complete(const Type& type, Location where);
  int64_t alignment_of(const Expression* written);
  void define_type(const Statement& item);
  void count_type();
  Struct& new_struct(std::string name, Scope* parent);
  void define_struct(Struct& type, const TypeDefinition& definition);
  void add_field(Struct& type, const Declarator& declarator, const Storage& storage);
  bool declares_copy(const Struct& type, std::string_view function);
  void define_enum(const TypeDefinition& definition);

  // templates.cpp
  void declare_template(std::string_view name, const Statement& item);
  std::vector<Symbol> template_arguments(const Expressions& written);
  bool bind(const TemplateParameters& parameters, const std::vector<Symbol>& given,
            const Symbols& deduced);
  bool deduce(const TypeName& pattern, size_t layers, const Type& actual, Deduction& deduction);
  bool deduce(const Expression& pattern, const Symbol& actual, Deduction& deduction);
  bool deduce_from_argument(const TypeName& pattern, const Value& argument, Deduction& deduction);
  const Symbol& instantiate(Template& source, const std::vector<Symbol>& given, Location where);
  std::pair<const Statement*, Symbols> choose_specialization(const Template& source,
                                                             const std::vector<Symbol>& arguments);

  // overloads.cpp
  std::optional<Match> choose(const Overloads& overloads, const Call& call,
                              bool has_builtin = false);
  std::optional<Match> match(const Overload& overload, const Call& call);
  bool match_signature(Match& result, const Call& call);
  std::optional<int> conversion_cost(const Value& argument, const Formal& formal,
                                     bool may_be_users);
  std::optional<Match> find_conversion(const Value& object, const Type& type, bool is_explicit);
  void specialize(Match& chosen);
  [[noreturn]] void fail_to_match(const Call& call);

  // translate_calls.cpp
  Value call(const Expression& expression);
  Value call_on_object(const Expression& expression);
  Value call_by_name(const Name& name, std::vector<Value> arguments);
  Value call_builtin(Call call);
  std::optional<Value> call_with_strings(const Expression& expression);
  std::optional<Value> call_operator(std::string_view op, const std::vector<Value>& operands);
  void pass_arguments(const Match& match, std::vector<Value>& arguments);
  Value emit_call(const Instance& instance, const std::vector<Value>& arguments);
  std::optional<Value> fold_call(const Match& match, const std::vector<Value>& arguments);

  // translate_functions.cpp
  const Instance& instantiate(const Match& match, const std::vector<Value>& arguments);
  void define(const Match& match, const std::vector<Value>& arguments, Instance& instance);
  std::vector<std::string> declare_parameters(const Match& match,
                                              const std::vector<Value>& arguments,
                                              Instance& instance);
  void construct_self(const Function& constructor, const Type& type);

  // translate_initializers.cpp
  Value coerce(Value value, const Type& type, bool is_explicit = false);
  Type adopt(const Type& declared, Value& first);
  Value to_builtin(Value value);
  Value construct(const Type& type, std::vector<Value> arguments, bool is_explicit);
  std::optional<Match> find_constructor(const Type& type, const std::vector<Value>& arguments,
                                        bool is_explicit);
  Value aggregate(const Type& type, const std::vector<Value>& values);
  std::string braces(Type& type, const Expression* initializer, Filling& filling);
  std::string fill_all(Type& type, const std::vector<Value>& values, int64_t offset,
                       Filling& filling);
  std::string fill_parts(Type& type, Items& items, int64_t offset, Filling& filling);
  std::string fill(const Type& type, Items& items, int64_t offset, Filling& filling);
  void add_parts(const Value& place, std::vector<Value>& parts);

  // translate_declarations.cpp
  void declare_variables(const Statement& item);
  void declare_local(const Declarator& declarator);
  void declare_with(const Declarator& declarator, const Type& declared, std::optional<Value> given);
  Value define_array(const Declarator& declarator, Type type, Space space);
  Symbol define_constant(const Declarator& declarator);
  Value computed_value(const Declarator& declarator);
  void declare_shared(const Declarator& declarator, const Storage& storage);
  void declare_module_variable(const Declarator& declarator);
  std::optional<Value> single_value(const Declarator& declarator);

  // translate_expressions.cpp
  Value evaluate(const Expression& expression);
  std::vector<Value> evaluate_all(const Expressions& expressions, size_t first = 0);
  Value evaluate_at(Position position, const Expression& expression);
  Value evaluate_place(const Expression& expression);
  Value truth(Value value);
  Value test(const Expression& expression);
  std::string discard(const Expression& expression);
  Value literal(const Expression& expression);
  Value list(const Expression& expression);
  Value not_a_value(const Expression& expression);
  Value unary(const Expression& expression);
  Value apply_unary(const Expression& expression, Value operand);
  Value chain(const Expression& expression);
  Value apply_binary(std::string_view op, Value left, Value right);
  Value choice(const Expression& expression);
  Value choose_value(const Expression& expression, bool wants_place);
  Value join_branches(const Value& condition, Value if_true, Value if_false, bool wants_place);
  Value indexing(const Expression& expression);
  Value element(const Expression& expression, bool is_for_address);
  Value cast(const Expression& expression);
  Value apply_cast(const Expression& expression, const Type& type, std::vector<Value> operands);
  Value size_of(const Expression& expression);

  // translate_assignments.cpp
  Value assignment(const Expression& expression);
  Value assign_value(const Expression& expression, bool wants_place);
  Value finish_assignment(std::string_view op, Value place, Value value, bool has_effects,
                          bool wants_place);
  Value assign_to(std::string_view op, const Value& place, Value value);
  Value assign_in_step(std::string_view op, Value place, Value value, Sequence& sequence);

  // translate_statements.cpp
  void statement(const Statement& statement);
  void nested(const Statement& body);
  void if_chain(const Statement& first);
  void open_loop(Step::Kind kind, const Statement& statement);
  void loop_body(const Statement& body, OutputFlow::Outputs assigned_before);
  void loop(const Statement& statement);
  void range_loop(const Statement& statement);
  void do_loop(const Statement& statement);
  void switch_on(const Statement& statement);
  void jump(const Statement& statement);
  void return_from(const Statement& statement);
  Value returned_value(Value value);

  Emitter& out_;
  std::vector<std::shared_ptr<Scope>> kept_scopes_;  // those that symbols point to
  Scope *library_, *file_;
  std::shared_ptr<Scope> scope_;
  Frame frame_;
  std::deque<Struct> structs_;
  std::deque<Template> templates_;
  std::deque<ModuleVariable> module_variables_;
  std::map<std::pair<const Function*, std::string>, Instance> instances_;
  std::map<std::pair<const Declarator*, std::string>, int64_t> shared_offsets_;
  size_t used_variables_ = 0, functions_ = 0, type_instances_ = 0, operations_ = 0;
  int depth_ = 0;
  bool is_substituting_ = false;
  bool is_folding_ = false;  // a call of a constexpr function
  bool uses_index_ = false;
  bool loops_ = false;
};

// Whether it is called on an object.
bool is_method(const Overload& overload);

// A number for how much a written type says. The more specialized of two templates has more.
int specificity(const TypeName& type, const TemplateParameters& parameters);

}  // namespace clarray::dialect
