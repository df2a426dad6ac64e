// The stages of one translation: syntax/ (preprocessor and parser), then lowering/ (types, and
// OpenCL C). The sections of a kernel go through them one after another.
#pragma once

#include <deque>
#include <set>

#include "dialect/lowering/translator.h"
#include "dialect/options.h"
#include "dialect/syntax/preprocessor.h"

namespace clarray::dialect {

class Unit {
 public:
  // `label` names the kernel in messages, and `body_name` opens the names in the generated code.
  Unit(std::string_view label, std::string body_name, const Options& options, bool has_fp64,
       bool is_grid);

  // Preprocesses a section, and brings in the parts of the library that it names. The text must
  // outlive this object.
  Tokens tokens_of(std::string_view name, std::string_view text);

  // The type of a variable that holds an element of an array.
  Type type_for(Dtype dtype);

  void declare_built_in(std::string_view name, const Type& type);

  Emitter out;
  Preprocessor preprocessor;
  Parser parser;
  Translator translator;

 private:
  void include_library(const Tokens& tokens);

  std::string_view label_;
  TextPool texts_;
  std::deque<Section> sections_;
  std::deque<Preprocessor> library_preprocessors_;  // each file's macros are its own
  std::set<std::string> included_;
};

}  // namespace clarray::dialect
