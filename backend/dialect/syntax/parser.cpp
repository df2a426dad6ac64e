// The parser's entry points, and its reading of single tokens.
#include "dialect/syntax/parser.h"

#include <algorithm>

namespace clarray::dialect {
namespace {

bool is_keyword(std::string_view word) {
  static const auto kKeywords = word_set(
      "auto bool break case char const constexpr continue decltype default do double else float "
      "for if inline int long return short signed sizeof static switch template typedef typename "
      "unsigned using void volatile while true false nullptr static_assert static_cast const_cast "
      "reinterpret_cast struct class union enum namespace operator this extern alignof");
  return kKeywords.count(word) != 0;
}

// Each word stands for the names that start with it if it ends in a star.
constexpr std::pair<std::string_view, std::string_view> kUnsupported[] = {
    {"__shfl* __ballot* __any __all __any_sync __all_sync __activemask __syncwarp __match_* "
     "__reduce_* nvcuda wmma",
     ": OpenCL 1.2 has no warps; exchange values through __shared__ memory"},
    {"tex1D* tex2D* tex3D* texCubemap* surf1D* surf2D* surf3D* texture surface "
     "cudaTextureObject_t cudaSurfaceObject_t",
     ": there are no textures or surfaces; pass an array"},
    {"asm __asm __asm__", ": inline assembly cannot be translated"},
    {"cooperative_groups", ": use __syncthreads() within a block, and two launches across blocks"},
    {"new delete malloc free", ": a kernel cannot allocate memory"},
    {"goto try throw virtual dynamic_cast typeid cub curand* CArray CIndexer clock clock64 "
     "__nv_bfloat16* __managed__",
     ""}};

bool is_listed(std::string_view name, std::string_view patterns) {
  if (is_among(name, patterns)) return true;
  for (size_t star = patterns.find('*'); star != patterns.npos;
       star = patterns.find('*', star + 1)) {
    const size_t start = patterns.rfind(' ', star) + 1;
    if (starts_with(name, patterns.substr(start, star - start))) return true;
  }
  return false;
}

}  // namespace

void refuse_unsupported(std::string_view name, Location where) {
  for (const auto& [patterns, reason] : kUnsupported) {
    if (is_listed(name, patterns)) fail_at(where, "'{}' is not supported{}", name, reason);
  }
}

Parser::Parser() : library_(new_scope(nullptr)), file_(new_scope(library_)), scope_(file_) {
  for (const std::string_view name : kLibraryNamespaces) {
    library_->entries[name] = {NameKind::kNamespace, library_};
  }
}

Statements Parser::parse_file(Tokens tokens) {
  start(std::move(tokens));
  Statements statements = declarations_until_brace(Context::kFile);
  if (peek().kind != Token::kEnd) fail_expecting("a declaration");
  return statements;
}

Statements Parser::parse_library(Tokens tokens) {
  const Setting scope(scope_, library_);
  return parse_file(std::move(tokens));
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

const Expression& Parser::parse_arguments(Tokens tokens) {
  start(std::move(tokens));
  Expression* result = make(Expression::kArguments, peek());
  do {
    result->operands.push_back(initializer());
  } while (accept(","));
  expect_end();
  return *result;
}

TypeName Parser::parse_type(Tokens tokens) {
  start(std::move(tokens));
  TypeName type = type_name();
  expect_end();
  return type;
}

// The only pragma that is kept is an `unroll` before a loop.
void Parser::start(Tokens tokens) {
  tokens_.clear();
  position_ = 0;
  for (size_t k = 0; k < tokens.size(); ++k) {
    if (tokens[k].kind != Token::kPragma) {
      tokens_.push_back(tokens[k]);
      continue;
    }
    const size_t first = k;
    while (tokens[k].kind != Token::kPragmaEnd) ++k;
    if (tokens[first + 1].text == "pack") {
      fail_at(tokens[first].where, "packed structs are not supported");
    }
    if (tokens[first + 1].text == "unroll" && is_among(tokens[k + 1].text, "for while do")) {
      tokens_.insert(tokens_.end(), &tokens[first], &tokens[k + 1]);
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
  return token.kind == Token::kName && !is_keyword(token.text);
}

const Token& Parser::expect_identifier() {
  if (!is_identifier(peek())) fail_expecting("a name");
  return take();
}

// How far ahead the token is that follows the bracket at `ahead` and its partner.
size_t Parser::after_brackets(size_t ahead) const {
  const Location where = peek(ahead).where;
  const std::string_view bracket = peek(ahead).text;
  for (int depth = 0; peek(ahead).kind != Token::kEnd;) {
    const std::string_view text = peek(ahead++).text;
    depth +=
        (text == "(" || text == "[" || text == "{") - (text == ")" || text == "]" || text == "}");
    if (depth <= 0) return ahead;
  }
  fail_at(where, "this '{}' is never closed", bracket);
}

// A kernel may still declare these names for itself.
void Parser::refuse_unsupported(const Token& token) const {
  if (token.kind == Token::kName && find(token.text).kind == NameKind::kUndeclared) {
    dialect::refuse_unsupported(token.text, token.where);
  }
}

void Parser::fail_expecting(std::string_view expected) const {
  const Token& token = peek();
  refuse_unsupported(token);
  refuse_if_stray(token);
  // The semicolon that parse_statements adds is not in the user's text.
  const bool is_at_end = token.where.section == tokens_.back().where.section &&
                         token.where.offset == tokens_.back().where.offset;
  if (is_at_end) fail_at(token.where, "expected {}, but the source ends", expected);
  fail_at(token.where, "expected {}, not '{}'", expected, token.text);
}

}  // namespace clarray::dialect
