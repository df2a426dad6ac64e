// Parameter lists such as "raw T x, int32 n".
#include <algorithm>

#include "dialect/syntax/lexer.h"
#include "dialect/translate.h"
#include "runtime/fail.h"

namespace clarray::dialect {
namespace {

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find_first_of(separators, start), text.size());
    pieces.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return pieces;
}

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words = split(text, " \t\r\n\v\f");
  words.erase(std::remove(words.begin(), words.end(), ""), words.end());
  return words;
}

// CuPy hands the word to `numpy.dtype`, so `float` is a float64 here.
std::optional<Dtype> numpy_dtype(std::string_view word) {
  constexpr std::pair<std::string_view, Dtype> kOtherNames[] = {
      {"bool_ b1", Dtype::kBool},
      {"byte i1", Dtype::kInt8},
      {"short i2", Dtype::kInt16},
      {"intc i4", Dtype::kInt32},
      {"int int_ intp long longlong i8", Dtype::kInt64},
      {"ubyte u1", Dtype::kUInt8},
      {"ushort u2", Dtype::kUInt16},
      {"uintc u4", Dtype::kUInt32},
      {"uint uintp ulong ulonglong u8", Dtype::kUInt64},
      {"half f2", Dtype::kFloat16},
      {"single f4", Dtype::kFloat32},
      {"float double f8", Dtype::kFloat64}};
  for (const auto& [names, dtype] : kOtherNames) {
    if (is_among(word, names)) return dtype;
  }
  return find_dtype(word);
}

bool is_name(std::string_view word) {
  const Token token = first_token(word);
  return token.kind == Token::kName && token.text == word;
}

[[noreturn]] void refuse(const std::vector<std::string_view>& words, std::string_view reason) {
  std::string entry;
  for (const std::string_view word : words) entry.append(entry.empty() ? "" : " ").append(word);
  fail<CompileError>("parameter '{}': {}", entry, reason);
}

Declaration parse_declaration(const std::vector<std::string_view>& words) {
  const bool is_raw = words.size() == 3 && words[0] == "raw";
  if (words.size() != 2U + is_raw || words[is_raw] == "raw") {
    refuse(words, "expected 'TYPE NAME' or 'raw TYPE NAME', with commas between parameters");
  }
  const std::string_view type = words[is_raw];
  if (!is_name(words.back())) refuse(words, "the name is not an identifier");
  if (type.size() == 1 && is_name(type)) return {std::string(words.back()), {}, type[0], is_raw};
  const std::optional<Dtype> dtype = numpy_dtype(type);
  if (!dtype) refuse(words, "the type must be one letter, or a supported dtype such as float32");
  return {std::string(words.back()), dtype, 0, is_raw};
}

}  // namespace

std::vector<Declaration> parse_declarations(std::string_view list) {
  std::vector<Declaration> declarations;
  if (words_of(list).empty()) return declarations;
  for (const std::string_view entry : split(list, ",")) {
    declarations.push_back(parse_declaration(words_of(entry)));
  }
  return declarations;
}

}  // namespace clarray::dialect
