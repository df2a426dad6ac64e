// The syntax tree. The Parser owns every node, so a long chain needs no recursive destructor.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "clarray/dtype.h"
#include "dialect/syntax/diagnostics.h"

namespace clarray::dialect {

struct Expression;
struct Statement;
struct Function;
struct TypeDefinition;
using Expressions = std::vector<const Expression*>;
using Statements = std::vector<const Statement*>;

// The names of the functions that have none in the source. An operator's is "operator+".
constexpr std::string_view kConstructor = "constructor of";
constexpr std::string_view kConversionFunction = "conversion of";

// `x`, `::f` or `std::numeric_limits<T>::max`.
struct Name {
  struct Part {
    std::string_view text;
    std::optional<Expressions> arguments;  // of a template
  };

  const Part& last() const { return parts.back(); }
  bool is_qualified() const { return is_rooted || parts.size() > 1; }
  bool is(std::string_view text) const {
    return !is_qualified() && last().text == text && !last().arguments;
  }

  Location where;
  bool is_rooted = false;
  std::vector<Part> parts;
};

enum class Reference : uint8_t { kNone, kLvalue, kRvalue };

// A type as written. What it means may depend on a template's arguments.
struct TypeName {
  enum Base : uint8_t { kArithmetic, kVoid, kAuto, kNamed, kDecltype };

  // A pointer to what comes before it, or an array of that.
  struct Layer {
    bool is_pointer = false;
    bool is_const = false;
    bool is_restrict = false;
    const Expression* extent = nullptr;  // null for `[]`
  };

  bool is_reference() const { return reference != Reference::kNone; }

  Location where;
  Base base = kArithmetic;
  Dtype dtype = Dtype::kInt32;          // of kArithmetic
  const Name* name = nullptr;           // of kNamed
  const Expression* operand = nullptr;  // of kDecltype
  bool is_const = false;                // of the base
  bool is_volatile = false;
  Reference reference = Reference::kNone;
  std::vector<Layer> layers;
};

struct Expression {
  enum Kind : uint8_t {
    kLiteral,
    kString,  // adjacent strings are its operands
    kName,
    kType,       // `type`, as a template argument or under sizeof
    kList,       // {operands...}
    kArguments,  // (operands...), as an initializer
    kPrefix,     // `a->b` is a member of the prefix `->`
    kPostfix,
    kBinary,
    kAssignment,
    kConditional,
    kSubscript,
    kCall,    // operands[0](operands[1]...)
    kMember,  // operands[0].name
    kCast,    // type(operands...)
    kSizeof,  // or alignof
  };

  Kind kind;
  Location where;
  std::string_view text;  // the literal or the operator, or else the first token
  Expressions operands;
  const Name* name = nullptr;
  const TypeName* type = nullptr;
};

// A variable, parameter, alias, field or enumerator.
struct Declarator {
  Location where;
  std::string_view name;  // empty for an unnamed parameter
  TypeName type;
  const Expression* initializer = nullptr;
};

// What a declaration says beside its type.
struct Storage {
  bool is_static = false, is_extern = false, is_constexpr = false, is_typedef = false;
  bool is_explicit = false, is_friend = false, is_mutable = false;
  bool is_kernel = false, is_device = false, is_constant = false, is_shared = false;
  const Expression* alignment = nullptr;
};

struct TemplateParameter {
  std::string_view name;
  std::optional<TypeName> value_type;  // absent for `typename`
  const Expression* fallback = nullptr;
};
using TemplateParameters = std::vector<TemplateParameter>;

struct Statement {
  enum Kind : uint8_t {
    kBlock,  // also the empty statement
    kExpression,
    kVariables,
    kAliases,
    kStaticAssert,
    kFunction,
    kDefinition,
    kNamespace,  // one with no name only groups its statements
    kNamespaceAlias,
    kUsingNamespace,
    kUsing,
    kIf,
    kIfConstexpr,
    kLoop,  // `for` and `while`
    kRangeLoop,
    kDo,
    kSwitch,
    kCase,  // `default` has no expression
    kBreak,
    kContinue,
    kReturn,
  };

  Kind kind;
  Location where;
  const Expression* expression = nullptr;  // the value or the condition
  const Statement* setup = nullptr;        // of a `for`, or the type that a declaration defines
  const Expression* step = nullptr;        // of a `for`
  const Statement* body = nullptr;
  const Statement* otherwise = nullptr;
  Statements statements;  // of a block or a namespace
  std::vector<Declarator> declarators;
  Storage storage;
  const Function* function = nullptr;
  const TypeDefinition* definition = nullptr;
  const Name* name = nullptr;                               // of a namespace or a `using`
  const TemplateParameters* template_parameters = nullptr;  // null unless it is a template
  std::optional<const Expression*> unroll;                  // `#pragma unroll`, and its count
};

struct Function {
  Location where;
  std::string_view name;
  Storage storage;
  TemplateParameters template_parameters;
  bool is_specialization = false;  // `template <>`
  Expressions specialized_for;     // the arguments after a specialization's name
  TypeName result;
  std::vector<Declarator> parameters;
  bool is_const = false;
  bool is_defaulted = false;
  std::vector<Declarator> member_initializers;
  const Statement* body = nullptr;  // null for a prototype
  std::string spelling;             // of the parameters' types
};

struct TypeDefinition {
  enum Kind : uint8_t { kStruct, kUnion, kEnum, kScopedEnum };

  Kind kind;
  Location where;
  std::string_view name;
  bool has_body = false;
  const Expression* alignment = nullptr;
  std::optional<Expressions> specialized_for;
  Statements members;
  std::optional<TypeName> underlying;  // of an enum
  std::vector<Declarator> enumerators;
};

// How tightly a binary operator binds, from 1 for `||`; 0 for any other text.
int precedence_of(std::string_view op);

}  // namespace clarray::dialect
