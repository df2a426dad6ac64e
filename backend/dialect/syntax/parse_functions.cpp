// Functions, in a file or in a struct.
#include <algorithm>

#include "dialect/syntax/parser.h"

namespace clarray::dialect {
namespace {

bool have_same_names(const TemplateParameters& a, const TemplateParameters& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](const auto& p, const auto& q) { return p.name == q.name; });
}

}  // namespace

// Whether the declarator that follows a declaration's specifiers is a function's.
bool Parser::starts_function(Context context) const {
  size_t ahead = 0;
  while (is_among(peek(ahead).text, "* & && const __restrict__ __device__ __forceinline__"))
    ++ahead;
  const size_t end = scan_name(ahead).second;
  if (is_among(peek(end).text, "operator ~")) return true;
  if (end == ahead || peek(end).text != "(") return false;
  return context == Context::kStruct || peek(end + 1).text == ")" || starts_type_name(end + 1) ||
         !is_among(peek(after_brackets(end)).text, "; ,");
}

const Statement* Parser::function(const TypeName& result_type, const Head& head) {
  Statement* result = make(Statement::kFunction, peek());
  if (head.context == Context::kBlock) {
    fail_at(result->where, "a function must be defined outside any other, as in the preamble");
  }
  Function& function = functions_.emplace_back();
  result->function = &function;
  result->setup = head.definition;
  function.storage = head.storage;
  function.result = result_type;
  if (head.template_parameters) function.template_parameters = *head.template_parameters;
  function.is_specialization = head.template_parameters && head.template_parameters->empty();
  indirection(function.result);
  Names* owner = function_name(function, head);

  // A member that is defined outside its struct sees the struct's names.
  const Setting scope(scope_, new_scope(scope_));
  if (owner) scope_->used.push_back(owner);
  function_signature(function);
  const bool is_destructor = function.name == "~";
  if (accept("=")) {
    function.is_defaulted = accept("default");
    if (!function.is_defaulted) expect("delete");
    expect(";");
    if (function.is_defaulted && function.name == kConstructor && function.parameters.empty()) {
      function.body = make(Statement::kBlock, peek());
    }
  } else if (is_destructor && !(accept("{") && accept("}"))) {
    fail_at(function.where, "a destructor must be empty");
  } else if (is_destructor || accept(";")) {
    head.home->prototypes.emplace(function.name, &function);
  } else if (head.context == Context::kStruct) {
    postponed_.push_back({&function, scope_, position_});
    skip_function_body();
  } else {
    function_body(function);
    if (owner) {
      define_member(function, *owner);
      result->kind = Statement::kNamespace;
    } else if (const Function* prototype = prototype_of(function, *head.home)) {
      for (size_t k = 0; k < function.parameters.size(); ++k) {
        const Expression*& fallback = function.parameters[k].initializer;
        if (!fallback) fallback = prototype->parameters[k].initializer;
      }
    }
  }
  return result;
}

// Returns the struct or namespace that qualifies the name, if one does.
Parser::Names* Parser::function_name(Function& function, const Head& head) {
  Names* owner = nullptr;
  while (is_identifier(peek())) {
    const Entity entity = owner ? find_member(owner, peek().text) : find(peek().text, true);
    const bool has_arguments = entity.kind == NameKind::kTypeTemplate && peek(1).text == "<";
    const size_t end = has_arguments ? after_template_arguments(1) : 1;
    if (peek(end).text != "::") break;
    if (!entity.members) fail_at(peek().where, "unknown struct or namespace '{}'", peek().text);
    owner = entity.members;
    position_ += end + 1;
  }
  function.where = peek().where;
  if (accept("~")) {
    expect_identifier();
    function.name = "~";
  } else if (next_is("operator") && peek(1).kind == Token::kName) {
    take();
    function.name = kConversionFunction;
    function.result = specifiers();
    indirection(function.result);
  } else if (next_is("operator")) {
    function.name = operator_name();
  } else {
    function.name = expect_identifier().text;
    if (next_is("<")) function.specialized_for = template_arguments();
    if (function.name == (owner ? owner : head.home)->type_name) function.name = kConstructor;
  }
  if (owner) return owner;
  const bool is_template = head.template_parameters != nullptr;
  if (is_template && head.context == Context::kStruct) member_templates_.insert(function.name);
  // An overload of a built-in template does not hide it.
  const bool was_template = find_member(head.home, function.name).kind == NameKind::kTemplate;
  head.home->entries[function.name] = {is_template || was_template ? NameKind::kTemplate
                                                                   : NameKind::kValue};
  return nullptr;
}

void Parser::function_signature(Function& function) {
  expect("(");
  if (next_is("void") && peek(1).text == ")") take();
  while (!accept(")")) {
    if (!function.parameters.empty()) expect(",");
    if (next_is("...")) fail_at(peek().where, "variadic functions are not supported");
    const size_t first = position_;
    Declarator parameter = declarator(specifiers(), /*needs_name=*/false);
    for (size_t k = first; k < std::min(position_, tokens_.size()); ++k) {
      if (tokens_[k].text != parameter.name) function.spelling.append(tokens_[k].text) += ' ';
    }
    declare(parameter.name, NameKind::kValue);
    if (accept("=")) parameter.initializer = initializer();
    function.parameters.push_back(std::move(parameter));
  }
  for (const Expression* alignment = nullptr;;) {
    if (accept("const")) {
      function.is_const = true;
    } else if (!accept("volatile") && !accept("noexcept") && !attribute(alignment)) {
      break;
    }
  }
  if (accept("->")) function.result = type_name();
}

void Parser::function_body(Function& function) {
  if (function.name == kConstructor && accept(":")) {
    do {
      const Token& member = expect_identifier();
      const Expression* initializer = direct_initializer();
      function.member_initializers.push_back({member.where, member.text, {}, initializer});
    } while (accept(","));
  }
  function.body = block();
}

void Parser::skip_function_body() {
  if (accept(":")) {
    do {
      expect_identifier();
      if (!next_is("(") && !next_is("{")) fail_expecting("'('");
      position_ += after_brackets(0);
    } while (accept(","));
  }
  if (!next_is("{")) fail_expecting("'{'");
  position_ += after_brackets(0);
}

// Gives a prototype the definition that stands outside its struct or namespace.
void Parser::define_member(Function& function, Names& owner) {
  Function* declared = prototype_of(function, owner);
  if (!declared) {
    const auto [first, last] = owner.prototypes.equal_range(function.name);
    const bool is_alone = first != last && std::next(first) == last;
    if (is_alone && first->second->parameters.size() == function.parameters.size()) {
      declared = first->second;
    }
  }
  if (!declared || declared->body || function.is_specialization ||
      !have_same_names(function.template_parameters, owner.template_parameters
                                                         ? *owner.template_parameters
                                                         : declared->template_parameters)) {
    fail_at(function.where,
            "this matches no declaration; spell its parameters and its template's as they are "
            "declared, or define it there");
  }
  for (size_t k = 0; k < function.parameters.size(); ++k) {
    declared->parameters[k].name = function.parameters[k].name;
  }
  declared->member_initializers = function.member_initializers;
  declared->body = function.body;
}

Function* Parser::prototype_of(const Function& function, const Names& owner) const {
  constexpr int kMostTried = 64;
  auto [entry, last] = owner.prototypes.equal_range(function.name);
  for (int tried = 0; entry != last && tried < kMostTried; ++entry, ++tried) {
    Function& other = *entry->second;
    if (other.spelling == function.spelling && other.is_const == function.is_const &&
        other.parameters.size() == function.parameters.size()) {
      return &other;
    }
  }
  return nullptr;
}

}  // namespace clarray::dialect
