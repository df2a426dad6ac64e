// The syntax tree. The Parser owns every node, so a long chain needs no recursive destructor.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "clarray/dtype.h"
#include "dialect/syntax/diagnostics.h"

namespace clarray::dialect {

struct Expression;
struct Statement;
struct Function;
using Expressions = std::vector<const Expression*>;
using Statements = std::vector<const Statement*>;

// A type as written. What it means may depend on a template's arguments.
struct TypeName {
  enum Base : uint8_t { kArithmetic, kVoid, kAuto, kAlias, kDecltype };

  Location where;
  Base base = kArithmetic;
  Dtype dtype = Dtype::kInt32;          // of kArithmetic
  std::string_view alias;               // of kAlias
  const Expression* operand = nullptr;  // of kDecltype
  bool is_const = false;                // of the base
  bool is_pointer = false;
  bool is_reference = false;
  Expressions extents;  // of an array; null for `[]`
};

struct Expression {
  enum Kind : uint8_t {
    kLiteral,
    kString,
    kName,
    kType,  // `type`, as a template argument or under sizeof
    kList,  // {operands...}
    kPrefix,
    kPostfix,
    kBinary,
    kAssignment,
    kConditional,
    kSubscript,
    kCall,    // text<template_arguments...>(operands...)
    kMember,  // operands[0].text, called or not
    kCast,    // to `type`; without an operand it gives zero
    kSizeof,
  };

  Kind kind;
  Location where;
  std::string_view text;  // the literal, name or operator
  Expressions operands;
  Expressions template_arguments;
  const TypeName* type = nullptr;
};

// A variable, parameter or alias.
struct Declarator {
  Location where;
  std::string_view name;  // empty for an unnamed parameter
  TypeName type;
  const Expression* initializer = nullptr;
};

struct Statement {
  enum Kind : uint8_t {
    kBlock,  // also the empty statement
    kExpression,
    kVariables,
    kAliases,
    kStaticAssert,
    kFunction,
    kIf,
    kIfConstexpr,
    kLoop,  // `for` and `while`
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
  const Statement* setup = nullptr;        // of a `for`
  const Expression* step = nullptr;        // of a `for`
  const Statement* body = nullptr;
  const Statement* otherwise = nullptr;
  Statements statements;  // of a block
  std::vector<Declarator> declarators;
  const Function* function = nullptr;
};

struct TemplateParameter {
  std::string_view name;
  std::optional<TypeName> value_type;  // absent for `typename`
  const Expression* fallback = nullptr;
};

struct Function {
  Location where;
  std::string_view name;
  std::vector<TemplateParameter> template_parameters;
  bool is_specialization = false;  // `template <>`
  Expressions specialized_for;     // the arguments after a specialization's name
  TypeName result;
  std::vector<Declarator> parameters;
  const Statement* body = nullptr;  // null for a prototype
};

// How tightly a binary operator binds, from 1 for `||`; 0 for any other text.
int precedence_of(std::string_view op);

}  // namespace clarray::dialect
