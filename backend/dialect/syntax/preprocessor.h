// The C preprocessor: directives and conditional groups.
#pragma once

#include <vector>

#include "dialect/syntax/macros.h"

namespace clarray::dialect {

class Preprocessor {
 public:
  // It starts with CUDA's predefined macros, unless others are given as directives.
  Preprocessor();
  explicit Preprocessor(const Section& predefined) { run(predefined); }

  bool is_defined(std::string_view name) const { return macros_.is_defined(name); }

  // The expanded tokens of a section, the last being a kEnd. They point into `section` and into
  // this object. Macros stay defined for later sections.
  Tokens run(const Section& section);

 private:
  // An `#if` that is still open.
  struct Conditional {
    Location where;
    bool is_active = false;
    bool is_settled = false;  // no later branch may be taken
    bool has_else = false;
  };

  bool is_active() const { return conditionals_.empty() || conditionals_.back().is_active; }
  void run_directive(const Token& directive, const Tokens& operands);
  void pass_pragma(const Token& directive, const Tokens& operands, Tokens& output);
  void run_conditional(const Token& directive, const Tokens& operands);
  bool holds(const Token& directive, const Tokens& operands);
  Tokens replace_defined(const Tokens& tokens) const;

  TextPool pool_;
  MacroTable macros_{pool_};
  std::vector<Conditional> conditionals_;
};

}  // namespace clarray::dialect
