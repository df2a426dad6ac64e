#include "dialect/syntax/lexer.h"

#include <algorithm>
#include <map>

namespace clarray::dialect {
namespace {

constexpr size_t kNotFound = std::string_view::npos;

bool is_ascii(char c) { return (c & 0x80) == 0; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool is_alphanumeric(char c) { return is_letter(c) || is_digit(c); }
bool is_one_of(char c, std::string_view set) { return set.find(c) != kNotFound; }

template <typename Predicate>
size_t length_while(std::string_view text, Predicate continues) {
  return std::find_if_not(text.begin() + 1, text.end(), continues) - text.begin();
}

// As in C, a number takes every character that could belong to it. Its reader checks them.
size_t number_length(std::string_view text) {
  size_t length = 1;
  for (; length < text.size(); ++length) {
    const char c = text[length];
    const bool is_exponent_sign = is_one_of(c, "+-") && is_one_of(text[length - 1], "eEpP");
    const bool is_separator =
        c == '\'' && length + 1 < text.size() && is_alphanumeric(text[length + 1]);
    if (!is_alphanumeric(c) && c != '.' && !is_exponent_sign && !is_separator) break;
  }
  return length;
}

// A quote that is not closed takes the rest of its line, as a stray token.
Token quoted_token(std::string_view text) {
  size_t length = 1;
  for (; length < text.size() && text[length] != '\n'; ++length) {
    if (text[length] == text[0]) {
      return {text[0] == '"' ? Token::kString : Token::kCharacter, text.substr(0, length + 1)};
    }
    if (text[length] == '\\') ++length;
  }
  return {Token::kStray, text.substr(0, length)};
}

size_t punctuator_length(std::string_view text) {
  if (is_one_of(text[0], "()[]{},;?~")) return 1;
  if (text.size() >= 3 && is_among(text.substr(0, 3), "<<= >>= ...")) return 3;
  constexpr std::string_view kPairs =
      "== != <= >= && || ++ -- += -= *= /= %= &= |= ^= << >> -> :: ##";
  if (is_among(text.substr(0, 2), kPairs)) return 2;
  return is_one_of(text[0], "+-*/%&|^!<>=.:#") ? 1 : 0;
}

Token name_token(std::string_view name) {
  static const std::map<std::string_view, std::string_view> kOperatorWords = {
      {"and", "&&"},   {"or", "||"},   {"not", "!"},   {"xor", "^"},
      {"bitand", "&"}, {"bitor", "|"}, {"compl", "~"}, {"not_eq", "!="}};
  const auto word = kOperatorWords.find(name);
  if (word == kOperatorWords.end()) return {Token::kName, name};
  return {Token::kPunctuator, word->second};
}

size_t newline_length(std::string_view text) {
  if (starts_with(text, "\r\n")) return 2;
  return !text.empty() && is_one_of(text[0], "\r\n") ? 1 : 0;
}

// Text with every line end as '\n' and no line continuations, and where each byte came from.
struct JoinedText {
  std::string text;
  std::vector<Location> origins;  // with one more for the end
};

JoinedText join_lines(const Section& section) {
  const std::string_view source = section.text;
  JoinedText joined;
  Location where{&section};
  if (starts_with(source, kByteOrderMark)) where.offset = kByteOrderMark.size();
  while (where.offset < source.size()) {
    const char c = source[where.offset];
    // In Shift-JIS, the second byte of a character may look like a backslash.
    const bool may_join = c == '\\' && (joined.text.empty() || is_ascii(joined.text.back()));
    const size_t line_end =
        may_join ? std::min(source.find_first_not_of(" \t", where.offset + 1), source.size())
                 : where.offset;
    const size_t newline = newline_length(source.substr(line_end));
    if (newline == 0 || c != '\\') {
      joined.text += newline == 0 ? c : '\n';
      joined.origins.push_back(where);
    }
    where.offset = static_cast<uint32_t>(newline == 0 ? where.offset + 1 : line_end + newline);
    where.line += newline != 0;
  }
  joined.origins.push_back(where);
  return joined;
}

// The length of the white space or comment that `text` starts with.
size_t blank_length(std::string_view text, Location where) {
  if (starts_with(text, "//")) return std::min(text.find('\n'), text.size());
  if (!starts_with(text, "/*")) return is_one_of(text[0], " \t\n\v\f") ? 1 : 0;
  const size_t end = text.find("*/", 2);
  if (end == kNotFound) fail_at(where, "this comment is never closed");
  return end + 2;
}

}  // namespace

Token first_token(std::string_view text) {
  const char c = text[0];
  if (is_letter(c)) return {Token::kName, text.substr(0, length_while(text, is_alphanumeric))};
  if (is_digit(c) || (c == '.' && text.size() > 1 && is_digit(text[1]))) {
    return {Token::kNumber, text.substr(0, number_length(text))};
  }
  if (c == '"' || c == '\'') return quoted_token(text);
  if (const size_t length = punctuator_length(text)) {
    return {Token::kPunctuator, text.substr(0, length)};
  }
  return {Token::kStray, text.substr(0, length_while(text, is_utf8_continuation))};
}

void refuse_if_stray(const Token& token) {
  if (token.kind != Token::kStray) return;
  if (is_ascii(token.text[0])) fail_at(token.where, "stray '{}'", token.text);
  fail_at(token.where,
          "stray '{}': outside comments and strings, write only ASCII, spaces included",
          token.text);
}

Tokens tokenize(const Section& section, TextPool& pool) {
  if (section.text.size() > kMaxSourceBytes) {
    fail_at({&section}, "the source has {} bytes, and the limit is {}", section.text.size(),
            kMaxSourceBytes);
  }
  if (starts_with(section.text, "\xff\xfe") || starts_with(section.text, "\xfe\xff")) {
    fail_at({&section}, "the source is in UTF-16; save it as UTF-8");
  }
  JoinedText joined = join_lines(section);
  const std::string_view text = pool.emplace_back(std::move(joined.text));

  Tokens tokens;
  bool starts_line = true;
  size_t previous_end = 0;
  for (size_t position = 0; position < text.size();) {
    const Location where = joined.origins[position];
    if (const size_t blank = blank_length(text.substr(position), where)) {
      starts_line |= text[position] == '\n';
      position += blank;
      continue;
    }
    Token token = first_token(text.substr(position));
    const size_t end = position + token.text.size();
    if (token.kind == Token::kName) token = name_token(token.text);
    token.where = where;
    token.line_of_use = where.line;
    token.starts_line = std::exchange(starts_line, false);
    token.follows_space = position != previous_end;
    tokens.push_back(token);
    position = previous_end = end;
  }
  // The end sits right after the last token, where a missing one would go.
  Location end = joined.origins[previous_end == 0 ? 0 : previous_end - 1];
  end.offset += previous_end != 0;
  tokens.push_back({Token::kEnd, "", end, /*starts_line=*/true});
  return tokens;
}

}  // namespace clarray::dialect
