#include "dialect/unit.h"

#include "dialect/library.h"
#include "dialect/lowering/builtins.h"
#include "runtime/kernel_files.h"

namespace clarray::dialect {

Unit::Unit(std::string_view label, std::string body_name, const Options& options, bool has_fp64,
           bool is_grid)
    : out(std::move(body_name), has_fp64, is_grid), translator(out), label_(label) {
  for (const auto& [name, dtype] : builtin_types()) declare_built_in(name, scalar_type(dtype));
  for (const std::string_view name : {"min", "max", "abs"})
    parser.declare_built_in(name, Parser::NameKind::kTemplate);
  for (const std::string_view name :
       word_set(is_grid ? "" : "threadIdx blockIdx blockDim gridDim warpSize")) {
    translator.declare_built_in(
        name, Unavailable{"is not supported here: only a RawKernel has blocks and threads"});
  }
  for (const std::string& directive : options.directives) tokens_of("options", directive);
}

void Unit::declare_built_in(std::string_view name, const Type& type) {
  parser.declare_built_in(name, Parser::NameKind::kType);
  translator.declare_built_in(name, type);
}

Tokens Unit::tokens_of(std::string_view name, std::string_view text) {
  const Section& section = sections_.emplace_back(Section{label_, name, text});
  out.move_to({&section});
  Tokens tokens = preprocessor.run(section);
  include_library(tokens);
  return tokens;
}

void Unit::include_library(const Tokens& tokens) {
  for (const Token& token : tokens) {
    const std::optional<LibraryPart> part =
        token.kind == Token::kName ? library_part(token.text) : std::nullopt;
    if (!part || (part->is_for_calls && (&token)[1].text != "(") ||
        !included_.insert(part->key).second)
      continue;
    const std::string& text = texts_.emplace_back(
        fmt::format("#define IS_GRID {:d}\n{}{}", out.is_grid(), part->macros,
                    runtime::kernel_file(fmt::format("dialect/library/{}.cuh", part->file))));
    const Section& section =
        sections_.emplace_back(Section{label_, part->file, text, &out.user_where});
    Tokens own = library_preprocessors_.emplace_back().run(section);
    include_library(own);
    translator.translate_library(parser.parse_library(std::move(own)));
  }
}

Type Unit::type_for(Dtype dtype) {
  if (!is_complex(dtype)) return scalar_type(dtype);
  const std::string_view text =
      dtype == Dtype::kComplex64 ? "std::complex<float>" : "std::complex<double>";
  const Section& section = sections_.emplace_back(Section{label_, "parameters", text});
  out.move_to({&section});
  Tokens tokens = tokenize(section, texts_);
  include_library(tokens);
  return translator.resolve(parser.parse_type(std::move(tokens)));
}

}  // namespace clarray::dialect
