// The parser's entry points, and its reading of single tokens.
#include "dialect/syntax/parser.h"

#include <algorithm>

namespace clarray::dialect {
namespace {

constexpr std::string_view kKeywords =
    "auto bool break case char const constexpr continue decltype default do double else float for "
    "if inline int long return short signed sizeof static switch template typedef typename "
    "unsigned using void volatile while true false nullptr static_assert static_cast const_cast "
    "reinterpret_cast";

// C++ and CUDA that cannot be translated. A kernel may still declare these names for itself.
constexpr std::string_view kUnsupportedWords =
    "struct class union enum namespace goto new delete this operator try throw extern asm __asm__ "
    "dynamic_cast __global__ __shared__ __attribute__ threadIdx blockIdx blockDim gridDim warpSize "
    "printf malloc memcpy memset complex thrust cub CArray CIndexer numeric_limits half2 float2 "
    "float3 float4 double2 int2 int3 int4 dim3 __any_sync __all_sync __activemask";
constexpr std::string_view kUnsupportedPrefixes[] = {
    "__sync", "__threadfence", "__shfl", "__ballot", "tex1D", "tex2D", "tex3D"};

}  // namespace

Statements Parser::parse_file(Tokens tokens) {
  start(std::move(tokens));
  Statements statements;
  while (peek().kind != Token::kEnd) {
    if (!accept(";")) statements.push_back(file_declaration());
  }
  return statements;
}

Statements Parser::parse_statements(Tokens tokens) {
  tokens.insert(tokens.end() - 1, {Token::kPunctuator, ";", tokens.back().where});
  start(std::move(tokens));
  Statements statements;
  while (peek().kind != Token::kEnd) {
    if (!accept(";")) statements.push_back(statement());
  }
  return statements;
}

Statements Parser::parse_block(Tokens tokens) {
  const NameScope scope(*this);
  return parse_statements(std::move(tokens));
}

const Expression& Parser::parse_expression(Tokens tokens) {
  start(std::move(tokens));
  const Expression* result = expression();
  expect_end();
  return *result;
}

TypeName Parser::parse_type(Tokens tokens) {
  start(std::move(tokens));
  TypeName type = type_name();
  expect_end();
  return type;
}

// `std::` is dropped, since the built-in functions and types go by both names.
void Parser::start(Tokens tokens) {
  tokens_.clear();
  position_ = 0;
  for (size_t k = 0; k < tokens.size(); ++k) {
    if (tokens[k].text == "std" && tokens[k + 1].text == "::") {
      ++k;
    } else {
      tokens_.push_back(tokens[k]);
    }
  }
}

void Parser::expect_end() {
  if (peek().kind != Token::kEnd) fail_expecting("nothing more");
}

const Token& Parser::peek(size_t ahead) const {
  return tokens_[std::min(position_ + ahead, tokens_.size() - 1)];
}

const Token& Parser::take() {
  const Token& token = peek();
  ++position_;
  return token;
}

bool Parser::accept(std::string_view text) {
  if (!next_is(text)) return false;
  take();
  return true;
}

void Parser::expect(std::string_view text) {
  if (!accept(text)) fail_expecting(fmt::format("'{}'", text));
}

bool Parser::is_identifier(const Token& token) const {
  return token.kind == Token::kName && !is_among(token.text, kKeywords);
}

const Token& Parser::expect_identifier() {
  if (!is_identifier(peek())) fail_expecting("a name");
  return take();
}

Parser::NameKind Parser::kind_of_name(const Token& token) const {
  if (token.kind != Token::kName) return NameKind::kUndeclared;
  for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
    if (const auto found = scope->find(token.text); found != scope->end()) return found->second;
  }
  return NameKind::kUndeclared;
}

void Parser::refuse_unsupported(const Token& token) const {
  if (token.kind != Token::kName || kind_of_name(token) != NameKind::kUndeclared) return;
  const auto is_prefix = [&](std::string_view prefix) { return starts_with(token.text, prefix); };
  if (is_among(token.text, kUnsupportedWords) ||
      std::any_of(std::begin(kUnsupportedPrefixes), std::end(kUnsupportedPrefixes), is_prefix)) {
    fail_at(token.where, "'{}' is not supported", token.text);
  }
}

void Parser::fail_expecting(std::string_view expected) const {
  const Token& token = peek();
  refuse_unsupported(token);
  if (token.kind == Token::kStray) fail_at(token.where, "stray '{}'", token.text);
  if (token.text == "::") fail_at(token.where, "qualified names are not supported, but for std::");
  // The semicolon that parse_statements adds is not in the user's text.
  const bool is_at_end = token.where.section == tokens_.back().where.section &&
                         token.where.offset == tokens_.back().where.offset;
  if (is_at_end) fail_at(token.where, "expected {}, but the source ends", expected);
  fail_at(token.where, "expected {}, not '{}'", expected, token.text);
}

}  // namespace clarray::dialect
