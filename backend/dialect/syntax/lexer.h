// Splits source into preprocessing tokens.
#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "dialect/syntax/diagnostics.h"

namespace clarray::dialect {

struct Token {
  // A stray character is an error only if it reaches the parser.
  // The preprocessor puts the words of a pragma between a kPragma and a kPragmaEnd.
  enum Kind : uint8_t {
    kName,
    kNumber,
    kCharacter,
    kString,
    kPunctuator,
    kStray,
    kPragma,
    kPragmaEnd,
    kEnd
  };

  Kind kind = kEnd;
  std::string_view text;
  Location where;
  bool starts_line = false;
  bool follows_space = false;
  bool never_expands = false;  // a macro's name that was met inside that macro
  uint32_t line_of_use = 0;    // where the macro that it came from was used, or else its own
};

using Tokens = std::vector<Token>;

// Owns text that tokens point into.
using TextPool = std::deque<std::string>;

// The tokens of a section, without comments and line continuations. The last is a kEnd.
Tokens tokenize(const Section& section, TextPool& pool);

void refuse_if_stray(const Token& token);

// The token that `text`, which is not empty, starts with. It has no location.
Token first_token(std::string_view text);

}  // namespace clarray::dialect
