#include "dialect/syntax/macros.h"

#include <optional>

namespace clarray::dialect {

// The tokens still to be scanned. A macro stays disabled until its replacement has been read.
class MacroTable::Input {
 public:
  Input(const Tokens& tokens, MacroTable& macros)
      : macros_(macros), reversed_(tokens.rbegin(), tokens.rend()) {}
  ~Input() { enable_finished_macros(); }

  bool empty() const { return reversed_.empty(); }
  bool next_is(std::string_view text) const { return !empty() && reversed_.back().text == text; }

  Token take() {
    enable_finished_macros();
    Token token = reversed_.back();
    reversed_.pop_back();
    const Macro* macro = macro_named(token);
    if (macro && macro->is_expanding) token.never_expands = true;
    return token;
  }

  Macro* macro_named(const Token& token) const {
    if (token.kind != Token::kName || token.never_expands) return nullptr;
    const auto found = macros_.macros_.find(token.text);
    return found == macros_.macros_.end() ? nullptr : &found->second;
  }

  void push_replacement(Macro& macro, const Tokens& replacement) {
    macro.is_expanding = true;
    open_.push_back({&macro, reversed_.size()});
    reversed_.insert(reversed_.end(), replacement.rbegin(), replacement.rend());
  }

 private:
  struct Replacement {
    Macro* macro;
    size_t tokens_after;
  };

  void enable_finished_macros() {
    for (; !open_.empty() && open_.back().tokens_after >= reversed_.size(); open_.pop_back()) {
      open_.back().macro->is_expanding = false;
    }
  }

  MacroTable& macros_;
  Tokens reversed_;
  std::vector<Replacement> open_;
};

void MacroTable::define(const Tokens& line) {
  Macro macro;
  macro.takes_arguments = line.size() > 1 && line[1].text == "(" && !line[1].follows_space;
  const size_t body_start = macro.takes_arguments ? read_parameters(line, macro) : 1;
  const Tokens& body = macro.body = Tokens(line.begin() + body_start, line.end());

  for (size_t k = 0; k < body.size(); ++k) {
    const bool is_last = k + 1 == body.size();
    if (body[k].text == "##" && (k == 0 || is_last || body[k + 1].text == "##")) {
      fail_at(body[k].where, "'##' needs a token on each side");
    }
    if (body[k].text == "#" && macro.takes_arguments &&
        (is_last || !macro.parameters.count(body[k + 1].text))) {
      fail_at(body[k].where, "'#' must be followed by a parameter of the macro");
    }
  }
  macros_[line[0].text] = std::move(macro);
}

// Returns the position after the closing parenthesis.
size_t MacroTable::read_parameters(const Tokens& line, Macro& macro) {
  if (line.size() > 2 && line[2].text == ")") return 3;
  for (size_t k = 2; k + 1 < line.size(); k += 2) {
    macro.is_variadic = line[k].text == "...";
    if (!macro.is_variadic && line[k].kind != Token::kName) break;
    const std::string_view name = macro.is_variadic ? "__VA_ARGS__" : line[k].text;
    if (!macro.parameters.emplace(name, macro.parameters.size()).second) break;
    if (line[k + 1].text == ")") return k + 2;
    if (line[k + 1].text != "," || macro.is_variadic) break;
  }
  fail_at(line[1].where, "the parameter list of macro '{}' is malformed", line[0].text);
}

Tokens MacroTable::expand(const Tokens& tokens) {
  Tokens output;
  for (Input input(tokens, *this); !input.empty();) {
    const Token token = input.take();
    Macro* macro = input.macro_named(token);
    if (!macro || (macro->takes_arguments && !input.next_is("("))) {
      output.push_back(token);
      continue;
    }
    const NestingGuard guard(depth_, token.where);
    std::vector<Tokens> arguments;
    if (macro->takes_arguments) arguments = read_arguments(input, *macro, token);
    input.push_replacement(*macro, substitute(*macro, arguments, token));
  }
  return output;
}

std::vector<Tokens> MacroTable::read_arguments(Input& input, const Macro& macro,
                                               const Token& name) {
  const size_t expected = macro.parameters.size();
  std::vector<Tokens> arguments(1);
  input.take();
  for (int parentheses = 0;;) {
    if (input.empty()) fail_at(name.where, "the call of macro '{}' is never closed", name.text);
    const Token token = input.take();
    charge(token, name);
    parentheses += (token.text == "(") - (token.text == ")");
    if (parentheses < 0) break;
    const bool takes_the_rest = macro.is_variadic && arguments.size() == expected;
    if (token.text == "," && parentheses == 0 && !takes_the_rest) {
      arguments.emplace_back();
    } else {
      arguments.back().push_back(token);
    }
  }
  if (expected == 0 && arguments.size() == 1 && arguments[0].empty()) arguments.clear();
  if (macro.is_variadic && arguments.size() + 1 == expected) arguments.emplace_back();
  if (arguments.size() != expected) {
    fail_at(name.where, "macro '{}' takes {} argument(s), not {}", name.text, expected,
            arguments.size());
  }
  return arguments;
}

Tokens MacroTable::substitute(const Macro& macro, const std::vector<Tokens>& arguments,
                              const Token& name) {
  const Tokens& body = macro.body;
  std::vector<std::optional<Tokens>> expanded(arguments.size());
  Tokens output;
  bool left_is_empty = false;  // of a `##`
  for (size_t k = 0; k < body.size(); ++k) {
    const bool pastes_left = body[k].text == "##";
    if (pastes_left) ++k;
    const Token& token = body[k];
    charge(token, name);
    const bool pastes_right = k + 1 < body.size() && body[k + 1].text == "##";

    Tokens piece = {token};
    const bool is_argument = macro.parameters.count(token.text) != 0;
    if (token.text == "#" && macro.takes_arguments) {
      piece = {stringify(arguments[macro.parameters.at(body[++k].text)], token.where)};
    } else if (is_argument) {
      const size_t position = macro.parameters.at(token.text);
      const bool is_pasted = pastes_left || pastes_right;
      if (!is_pasted && !expanded[position]) expanded[position] = expand(arguments[position]);
      piece = is_pasted ? arguments[position] : *expanded[position];
    }

    if (pastes_left && !left_is_empty && !piece.empty()) {
      piece[0] = paste(output.back(), piece[0]);
      output.pop_back();
    }
    for (Token& produced : piece) {
      if (!is_argument || produced.line_of_use == 0) produced.line_of_use = name.line_of_use;
    }
    if (!piece.empty() && !pastes_left) piece[0].follows_space = token.follows_space;
    left_is_empty = piece.empty() && (left_is_empty || !pastes_left);
    for (const Token& produced : piece) charge(produced, name);
    output.insert(output.end(), piece.begin(), piece.end());
  }
  if (!output.empty()) output[0].follows_space = name.follows_space;
  return output;
}

Token MacroTable::stringify(const Tokens& tokens, Location where) {
  std::string text = "\"";
  for (const Token& token : tokens) {
    if (token.follows_space && text.size() > 1) text += ' ';
    for (const char c : token.text) {
      if (c == '"' || c == '\\') text += '\\';
      text += c;
    }
  }
  return {Token::kString, pool_.emplace_back(text + '"'), where};
}

Token MacroTable::paste(const Token& left, const Token& right) {
  const std::string_view text = pool_.emplace_back(std::string(left.text).append(right.text));
  const Token token = first_token(text);
  if (token.text != text) {
    fail_at(left.where, "pasting '{}' and '{}' does not give one token", left.text, right.text);
  }
  return {token.kind, text, left.where, /*starts_line=*/false, left.follows_space};
}

void MacroTable::charge(const Token& token, const Token& macro_name) {
  expanded_bytes_ += token.text.size();
  if (expanded_bytes_ > kMaxExpansionBytes) {
    fail_at(macro_name.where, "macro expansion passes its limit of {} bytes in '{}'",
            kMaxExpansionBytes, macro_name.text);
  }
}

}  // namespace clarray::dialect
