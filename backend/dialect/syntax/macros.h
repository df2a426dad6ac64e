// The definition and expansion of macros.
#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "dialect/syntax/lexer.h"

namespace clarray::dialect {

class MacroTable {
 public:
  explicit MacroTable(TextPool& pool) : pool_(pool) {}

  // `line` starts with the macro's name, and is all that follows `#define`.
  void define(const Tokens& line);
  void undefine(std::string_view name) { macros_.erase(name); }
  bool is_defined(std::string_view name) const { return macros_.count(name) != 0; }

  Tokens expand(const Tokens& tokens);

 private:
  struct Macro {
    bool takes_arguments = false;
    bool is_variadic = false;
    std::unordered_map<std::string_view, size_t> parameters;  // to their positions
    Tokens body;
    bool is_expanding = false;
  };
  class Input;

  static size_t read_parameters(const Tokens& line, Macro& macro);
  std::vector<Tokens> read_arguments(Input& input, const Macro& macro, const Token& name);
  Tokens substitute(const Macro& macro, const std::vector<Tokens>& arguments, const Token& name);
  Token stringify(const Tokens& tokens, Location where);
  Token paste(const Token& left, const Token& right);
  void charge(const Token& token, const Token& macro_name);

  TextPool& pool_;
  std::unordered_map<std::string_view, Macro> macros_;
  size_t expanded_bytes_ = 0;
  int depth_ = 0;
};

}  // namespace clarray::dialect
