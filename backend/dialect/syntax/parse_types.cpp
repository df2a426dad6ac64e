// Types: their specifiers, and the declarators that build on them.
#include "dialect/syntax/parser.h"

namespace clarray::dialect {
namespace {

constexpr std::string_view kArithmeticWords =
    "int float double bool char short long signed unsigned";
// These change nothing in the result of a kernel.
constexpr std::string_view kIgnoredWords =
    "__host__ inline __inline __inline__ __forceinline__ __noinline__ register __grid_constant__";
constexpr std::string_view kAttributeWords = "__attribute__ __launch_bounds__ __align__ alignas";

constexpr std::pair<std::string_view, bool Storage::*> kStorageWords[] = {
    {"static", &Storage::is_static},        {"extern", &Storage::is_extern},
    {"constexpr", &Storage::is_constexpr},  {"typedef", &Storage::is_typedef},
    {"explicit", &Storage::is_explicit},    {"friend", &Storage::is_friend},
    {"mutable", &Storage::is_mutable},      {"__global__", &Storage::is_kernel},
    {"__device__", &Storage::is_device},    {"__shared__", &Storage::is_shared},
    {"__constant__", &Storage::is_constant}};

bool is_type_word(std::string_view word) {
  static const auto kWords = [] {
    auto words = word_set("const volatile void auto decltype typename struct class union enum");
    for (const std::string_view list : {kArithmeticWords, kIgnoredWords, kAttributeWords}) {
      words.merge(word_set(list));
    }
    for (const auto& [storage_word, flag] : kStorageWords) words.insert(storage_word);
    return words;
  }();
  return kWords.count(word) != 0;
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
  if (is_type_word(token.text) && find(token.text).kind != NameKind::kValue) return true;
  const NameKind kind = scan_name(ahead).first.kind;
  return kind == NameKind::kType || kind == NameKind::kTypeTemplate;
}

// A type, as opposed to a cast such as `T(0)`.
bool Parser::starts_type_name(size_t ahead) const {
  if (!starts_type(ahead)) return false;
  const std::string_view word = peek(ahead).text;
  if (is_among(word, kAttributeWords)) return true;
  size_t end = ahead + 1;
  if (word == "decltype") {
    if (peek(end).text == "(") end = after_brackets(end);
  } else if (word == "typename" || !is_type_word(word)) {
    end = scan_name(ahead + (word == "typename")).second;
  }
  if (peek(end).text == "{") return is_among(word, "struct class union enum");
  if (peek(end).text != "(") return true;
  // As in `T (*rows)[4]`
  return is_among(peek(end + 1).text, "* &") && is_among(peek(after_brackets(end)).text, "[ (");
}

bool Parser::starts_constructor() const {
  const auto [entity, end] = scan_name(0);
  if (entity.members == nullptr || peek(end).text != "(" || is_among(peek(end + 1).text, "* &")) {
    return false;
  }
  if (end > 2 && peek(end - 2).text == "::") {
    return entity_of({{}, false, {{peek().text}}}).members == entity.members;
  }
  return entity.members == scope_ || entity.members == scope_->parent;
}

// With a `head`, they open a declaration, which may define a type. A constructor has no type here.
TypeName Parser::specifiers(Head* head) {
  const NestingGuard guard(depth_, peek().where);
  TypeName type{peek().where};
  Storage unused;
  Storage& storage = head ? head->storage : unused;
  const bool may_be_member = head && head->context != Context::kBlock;
  std::vector<std::string_view> words;
  bool has_base = false;
  for (;;) {
    if (qualifier(type, storage)) continue;
    if (has_base || !starts_type()) break;
    if (is_among(peek().text, kArithmeticWords)) {
      words.push_back(take().text);
    } else if (words.empty() && !(may_be_member && starts_constructor())) {
      base_type(type, head);
      has_base = true;
    } else {
      break;  // a name such as `half` in `int half`
    }
  }
  if (has_base) return type;
  if (!words.empty()) {
    type.dtype = arithmetic_dtype(words, type.where);
  } else if (may_be_member &&
             (starts_constructor() || is_among(peek(scan_name(0).second).text, "operator ~"))) {
    type.base = TypeName::kVoid;
  } else {
    refuse_unsupported(peek());
    if (!is_identifier(peek())) fail_expecting("a type");
    fail_at(type.where, "unknown type '{}'", name()->last().text);
  }
  return type;
}

// Takes a word that qualifies a type or a declaration, if there is one.
bool Parser::qualifier(TypeName& type, Storage& storage) {
  if (attribute(storage.alignment)) return true;
  const std::string_view word = peek().text;
  if (!is_type_word(word)) return false;
  // In C, a variable may have one of these names.
  if (is_among(word, "explicit friend mutable") && peek(1).kind != Token::kName) return false;
  bool is_known = is_among(word, "const volatile") || is_among(word, kIgnoredWords);
  for (const auto& [storage_word, flag] : kStorageWords) {
    if (word == storage_word) is_known = storage.*flag = true;
  }
  if (!is_known) return false;
  type.is_const |= word == "const";
  type.is_volatile |= word == "volatile";
  take();
  if (word == "extern" && peek().kind == Token::kString) {
    take();
    storage.is_extern = false;
  }
  return true;
}

// Takes an attribute, if there is one. Only an alignment changes what the code means.
bool Parser::attribute(const Expression*& alignment) {
  if (next_is("[") && peek(1).text == "[") {
    position_ += after_brackets(0);
    return true;
  }
  if (!is_among(peek().text, kAttributeWords)) return false;
  const Token& word = take();
  if (!next_is("(")) fail_expecting("'('");
  const size_t end = position_ + after_brackets(0);
  if (word.text == "__attribute__") {
    position_ += 2;
    while (position_ + 2 < end) {
      const Token& name = take();
      if (is_among(name.text, "aligned __aligned__")) {
        alignment = parenthesized();
      } else if (!is_among(name.text, ", always_inline noinline unused used const pure device")) {
        fail_at(name.where, "the attribute '{}' is not supported", name.text);
      }
    }
  } else if (word.text != "__launch_bounds__") {
    take();
    alignment = starts_type_name() ? type_operand() : assignment();
  }
  position_ = end;
  return true;
}

void Parser::base_type(TypeName& type, Head* head) {
  if (accept("void")) {
    type.base = TypeName::kVoid;
  } else if (accept("auto")) {
    type.base = TypeName::kAuto;
  } else if (accept("decltype")) {
    type.base = TypeName::kDecltype;
    type.operand = parenthesized();
  } else {
    type.base = TypeName::kNamed;
    accept("typename");
    type.name = is_among(peek().text, "struct class union enum") ? type_definition(head) : name();
  }
}

void Parser::indirection(TypeName& type) {
  while (accept("*")) {
    TypeName::Layer& pointer = type.layers.emplace_back(TypeName::Layer{true});
    while (is_among(peek().text, "const volatile __restrict__ __restrict __device__") ||
           is_among(peek().text, kIgnoredWords)) {
      pointer.is_const |= next_is("const");
      pointer.is_restrict |= starts_with(take().text, "__restrict");
    }
  }
  if (accept("&")) {
    type.reference = Reference::kLvalue;
  } else if (accept("&&")) {
    type.reference = Reference::kRvalue;
  }
  if (type.is_reference()) accept("__restrict__");
}

void Parser::extents(TypeName& type) {
  const Setting outside(is_in_angles_, false);
  std::vector<TypeName::Layer> arrays;
  while (accept("[")) {
    arrays.emplace_back().extent = next_is("]") ? nullptr : expression();
    expect("]");
  }
  type.layers.insert(type.layers.end(), arrays.rbegin(), arrays.rend());
}

TypeName Parser::type_name() {
  Declarator abstract = declarator(specifiers(), /*needs_name=*/false);
  if (!abstract.name.empty()) fail_at(abstract.where, "'{}' is not part of a type", abstract.name);
  return std::move(abstract.type);
}

Declarator Parser::declarator(TypeName type, bool needs_name) {
  indirection(type);
  TypeName inner;
  const bool is_parenthesized = accept("(");
  if (is_parenthesized) indirection(inner);
  if (next_is("...")) fail_at(peek().where, "variadic templates are not supported");
  const Location where = peek().where;
  const std::string_view name = needs_name || is_identifier(peek()) ? expect_identifier().text : "";
  if (is_parenthesized) {
    expect(")");
    if (next_is("(")) fail_at(where, "pointers to functions are not supported");
  }
  extents(type);
  type.layers.insert(type.layers.end(), inner.layers.begin(), inner.layers.end());
  if (inner.is_reference()) type.reference = inner.reference;
  return {where, name, std::move(type)};
}

}  // namespace clarray::dialect
