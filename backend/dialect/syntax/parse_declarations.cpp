// Types, and the declarations of variables, aliases and functions.
#include "dialect/syntax/parser.h"

namespace clarray::dialect {
namespace {

constexpr std::string_view kArithmeticWords =
    "int float double bool char short long signed unsigned";
constexpr std::string_view kConstWords = "const constexpr __constant__";
// These change nothing in the result of a kernel.
constexpr std::string_view kIgnoredWords =
    "__device__ __host__ inline __inline__ __forceinline__ __noinline__ volatile register typename";
constexpr std::string_view kPointerQualifiers = "const volatile __restrict__ __restrict";

bool is_qualifier(std::string_view word) {
  return word == "static" || is_among(word, kConstWords) || is_among(word, kIgnoredWords);
}

// The type that words such as "unsigned long long" name together, in any order.
Dtype arithmetic_dtype(const std::vector<std::string_view>& words, Location where) {
  std::string_view sign;
  std::string rest;
  int ints = 0;
  for (const std::string_view word : words) {
    if (sign.empty() && is_among(word, "signed unsigned")) {
      sign = word;
    } else if (word != "int" || ++ints > 1) {
      rest += word;
    }
  }
  const Kind kind = sign == "unsigned" ? Kind::kUnsigned : Kind::kSigned;
  if (rest.empty()) return *find_dtype(kind, 4);
  if (rest == "char" && ints == 0) return *find_dtype(kind, 1);
  if (rest == "short") return *find_dtype(kind, 2);
  if (rest == "long" || rest == "longlong") return *find_dtype(kind, 8);
  if (sign.empty() && ints == 0) {
    if (rest == "bool") return Dtype::kBool;
    if (rest == "float") return Dtype::kFloat32;
    if (rest == "double" || rest == "longdouble") return Dtype::kFloat64;
  }
  fail_at(where, "these words do not make a type");
}

}  // namespace

bool Parser::starts_type(size_t ahead) const {
  const Token& token = peek(ahead);
  if (token.kind != Token::kName) return false;
  return kind_of_name(token) == NameKind::kType || is_among(token.text, kArithmeticWords) ||
         is_among(token.text, "void auto decltype") || is_qualifier(token.text);
}

// A type, as opposed to a cast such as `T(0)`.
bool Parser::starts_type_name(size_t ahead) const {
  return starts_type(ahead) &&
         (peek(ahead).text == "decltype" || !is_among(peek(ahead + 1).text, "( {"));
}

TypeName Parser::specifiers() {
  TypeName type{peek().where};
  std::vector<std::string_view> words;
  bool has_base = false;
  bool is_static = false;
  while (starts_type()) {
    const std::string_view word = peek().text;
    if (is_qualifier(word)) {
      type.is_const |= is_among(word, kConstWords);
      is_static |= word == "static";
      take();
    } else if (!has_base && is_among(word, kArithmeticWords)) {
      words.push_back(take().text);
    } else if (!has_base && words.empty()) {
      base_type(type);
      has_base = true;
    } else {
      break;  // a name such as `half` in `T half`
    }
  }
  if (!has_base && words.empty()) {
    refuse_unsupported(peek());
    if (is_identifier(peek())) fail_at(peek().where, "unknown type '{}'", peek().text);
    fail_expecting("a type");
  }
  if (is_static && !type.is_const && !starts_function()) {
    fail_at(type.where, "a static variable must be const");
  }
  if (!has_base) type.dtype = arithmetic_dtype(words, type.where);
  return type;
}

void Parser::base_type(TypeName& type) {
  const std::string_view word = take().text;
  if (word == "void") {
    type.base = TypeName::kVoid;
  } else if (word == "auto") {
    type.base = TypeName::kAuto;
  } else if (word == "decltype") {
    type.base = TypeName::kDecltype;
    type.operand = parenthesized();
  } else {
    type.base = TypeName::kAlias;
    type.alias = word;
  }
}

void Parser::indirection(TypeName& type) {
  type.is_pointer = accept("*");
  while (type.is_pointer && is_among(peek().text, kPointerQualifiers)) take();
  if (next_is("&&")) fail_at(peek().where, "rvalue references are not supported");
  if (type.is_pointer && (next_is("*") || next_is("&"))) {
    fail_at(peek().where, "pointers and references to pointers are not supported");
  }
  type.is_reference = accept("&");
}

void Parser::extents(TypeName& type) {
  while (accept("[")) {
    type.extents.push_back(next_is("]") ? nullptr : expression());
    expect("]");
  }
}

TypeName Parser::type_name() {
  TypeName type = specifiers();
  indirection(type);
  extents(type);
  return type;
}

Declarator Parser::declarator(TypeName type, bool needs_name) {
  indirection(type);
  if (next_is("(")) fail_at(peek().where, "parenthesized declarators are not supported");
  const Location where = peek().where;
  const std::string_view name = needs_name || is_identifier(peek()) ? expect_identifier().text : "";
  extents(type);
  return {where, name, std::move(type)};
}

// A declaration that may stand in a function or outside one; null if none starts here.
const Statement* Parser::declaration() {
  if (next_is("typedef") || next_is("using")) return aliases();
  if (next_is("static_assert")) return static_assertion();
  return starts_type_name() ? variables(specifiers()) : nullptr;
}

const Statement* Parser::variables(const TypeName& base) {
  Statement* result = make(Statement::kVariables, peek());
  do {
    Declarator variable = declarator(base, /*needs_name=*/true);
    declare(variable.name, NameKind::kValue);
    if (accept("=") || next_is("{")) {
      variable.initializer = initializer();
    } else if (next_is("(")) {
      if (peek(1).text == ")" || starts_type_name(1)) {
        fail_at(variable.where, "a function must be defined in the preamble, outside any other");
      }
      variable.initializer = parenthesized();
    }
    result->declarators.push_back(std::move(variable));
  } while (accept(","));
  if (next_is(":")) fail_at(peek().where, "range-based for is not supported");
  expect(";");
  return result;
}

const Statement* Parser::aliases() {
  Statement* result = make(Statement::kAliases, peek());
  if (take().text == "typedef") {
    const TypeName base = specifiers();
    do {
      result->declarators.push_back(declarator(base, /*needs_name=*/true));
    } while (accept(","));
  } else if (next_is("namespace") && peek(1).text == "std") {
    position_ += 2;
  } else {
    refuse_unsupported(peek());
    const Token& name = expect_identifier();
    // Without a type, this was `using std::name`.
    if (accept("=")) result->declarators.push_back({name.where, name.text, type_name()});
  }
  for (const Declarator& alias : result->declarators) declare(alias.name, NameKind::kType);
  expect(";");
  return result;
}

const Statement* Parser::static_assertion() {
  Statement* result = make(Statement::kStaticAssert, take());
  expect("(");
  result->expression = assignment();
  if (accept(",")) primary();  // the message, which the error shows with its line
  expect(")");
  expect(";");
  return result;
}

const Statement* Parser::file_declaration() {
  if (is_among(peek().text, "typedef using static_assert")) return declaration();

  Function& function = functions_.emplace_back();
  Statement* result = make(Statement::kFunction, peek());
  result->function = &function;
  const bool is_template = accept("template");
  if (!is_template) {
    function.result = specifiers();
    if (!starts_function()) return variables(function.result);
  }
  const NameScope scope(*this);
  if (is_template) {
    template_parameters(function);
    function.result = specifiers();
    if (!starts_function()) fail_at(peek().where, "only functions can be templates");
  }
  indirection(function.result);
  const Token& name = take();
  function.where = name.where;
  function.name = name.text;
  NameKind& kind = scopes_.front()[name.text];
  if (kind != NameKind::kTemplate) kind = is_template ? NameKind::kTemplate : NameKind::kValue;

  function_signature(function);
  if (!accept(";")) function.body = block();
  return result;
}

// Whether a function's name follows, perhaps after a `*` or `&`.
bool Parser::starts_function() const {
  const size_t name = next_is("*") || next_is("&");
  if (peek(name).text == "operator") refuse_unsupported(peek(name));
  if (!is_identifier(peek(name))) return false;
  const Token& first = peek(name + 2);
  const bool has_parameters = first.text == ")" || starts_type_name(name + 2) ||
                              (is_identifier(first) && kind_of_name(first) != NameKind::kValue);
  return peek(name + 1).text == "<" || (peek(name + 1).text == "(" && has_parameters);
}

void Parser::template_parameters(Function& function) {
  expect("<");
  function.is_specialization = next_is(">");
  while (!accept(">")) {
    if (!function.template_parameters.empty()) expect(",");
    TemplateParameter& parameter = function.template_parameters.emplace_back();
    const bool is_type = accept("typename") || accept("class");
    if (!is_type) parameter.value_type = specifiers();
    if (next_is("...")) fail_at(peek().where, "variadic templates are not supported");
    parameter.name = expect_identifier().text;
    declare(parameter.name, is_type ? NameKind::kType : NameKind::kValue);
    if (accept("=")) parameter.fallback = is_type ? type_operand() : binary(precedence_of("<<"));
  }
}

void Parser::function_signature(Function& function) {
  if (function.is_specialization && next_is("<")) function.specialized_for = template_arguments();
  expect("(");
  if (next_is("void") && peek(1).text == ")") take();
  while (!accept(")")) {
    if (!function.parameters.empty()) expect(",");
    Declarator parameter = declarator(specifiers(), /*needs_name=*/false);
    declare(parameter.name, NameKind::kValue);
    if (accept("=")) parameter.initializer = assignment();
    function.parameters.push_back(std::move(parameter));
  }
  accept("noexcept");
  if (accept("->")) function.result = type_name();
}

}  // namespace clarray::dialect
