// A kernel in OpenCL C. The driver gets its tokens, each on the user's own line, with one change:
// every array comes with an offset, since a sub-buffer can neither start anywhere nor overlap
// another that is written.
#include <algorithm>
#include <deque>
#include <map>

#include "dialect/raw_program.h"
#include "dialect/spelling.h"
#include "dialect/syntax/preprocessor.h"

namespace clarray::dialect {
namespace {

using fmt::format;
using Words = std::vector<std::string_view>;

std::string predefined_macros(const RawTarget& target) {
  std::string text =
      "#define __OPENCL_VERSION__ 120\n#define __OPENCL_C_VERSION__ 120\n#define CL_VERSION_1_0 "
      "100\n"
      "#define CL_VERSION_1_1 110\n#define CL_VERSION_1_2 120\n#define CL_VERSION_2_0 200\n"
      "#define __ENDIAN_LITTLE__ 1\n";
  for (const std::string_view extension : word_set(target.extensions)) {
    if (starts_with(extension, "cl") && (target.has_fp64 || extension != "cl_khr_fp64")) {
      text += format("#define {} 1\n", first_token(extension).text);
    }
  }
  return text;
}

bool has_any(const Words& words, std::string_view wanted) {
  return std::any_of(words.begin(), words.end(),
                     [&](std::string_view word) { return is_among(word, wanted); });
}

// Fills in the dtype and size, if the words name a number or a vector of numbers.
void read_numbers(const Words& words, RawParameter& parameter) {
  const bool is_unsigned = has_any(words, "unsigned");
  const auto take = [&](std::string_view word) {
    const size_t digits = std::min(word.find_first_of("123456789"), word.size());
    const std::string_view count = word.substr(digits);
    if (!count.empty() && !is_among(count, "2 3 4 8 16")) return false;
    const std::string name = format("{}{}", is_unsigned ? "u" : "", word.substr(0, digits));
    for (const DtypeInfo& info : kDtypes) {
      if (info.kind == Kind::kBool || storage_type(info.dtype) != name) continue;
      parameter.dtype = info.dtype;
      parameter.size = parameter.alignment =
          info.itemsize * (count.empty()  ? 1
                           : count == "3" ? 4
                                          : std::stoi(std::string(count)));
      return true;
    }
    return false;
  };
  const auto take_unless_int = [&](std::string_view word) { return word != "int" && take(word); };
  if (std::none_of(words.begin(), words.end(), take_unless_int) &&
      has_any(words, "int unsigned signed enum"))
    take("int");
}

class Adapter {
 public:
  Adapter(Tokens tokens, std::string_view name) : tokens_(std::move(tokens)), name_(name) {}

  RawProgram adapt(const Section& section) {
    std::vector<size_t> prototypes;
    std::vector<size_t> calls;
    std::optional<size_t> definition;
    bool has_kernels = false;
    bool is_kernel = false;
    int depth = 0;
    for (size_t k = 0; tokens_[k].kind != Token::kEnd; ++k) {
      const std::string_view text = tokens_[k].text;
      depth += (text == "{") - (text == "}");
      is_kernel = is_among(text, "__kernel kernel") || (is_kernel && !is_among(text, "; {"));
      has_kernels |= is_kernel;
      if (text == "typedef" && depth == 0) k = read_alias(k);
      if (text != name_ || tokens_[k + 1].text != "(") continue;
      if (depth > 0) {
        calls.push_back(k + 1);
      } else if (is_kernel) {
        tokens_[after_attributes(partner(k + 1) + 1)].text == "{" ? void(definition = k + 1)
                                                                  : prototypes.push_back(k + 1);
        k = partner(k + 1);
      }
    }
    if (!definition) {
      fail_at(
          {&section}, "{}",
          has_kernels
              ? format("the source has no __kernel function named '{}'", name_)
              : "the source has no kernel: one is __global__ in CUDA C, or __kernel in OpenCL C");
    }
    read_parameters(*definition);
    std::string parameters;
    std::string zeros;
    for (size_t k = 0; k < pointers_; ++k) {
      parameters += format(", ulong clarray_offset{}", k);
      zeros += ", 0";
    }
    prototypes.push_back(*definition);
    for (const size_t open : prototypes) insert(partner(open), parameters);
    for (const size_t open : calls) insert(partner(open), zeros);
    insert(after_attributes(partner(*definition) + 1) + 1, prologue_);
    program_.source = print();
    program_.entry = name_;
    return std::move(program_);
  }

 private:
  void insert(size_t before, const std::string& text) {
    insertions_[before] += text;
    spend(text.size(), before);
  }

  void spend(size_t work, size_t at) {
    work_ += work;
    if (work_ > kMaxGeneratedBytes) fail_at(tokens_[at].where, "the source is too complex");
  }

  // The bracket that closes the one at `open`.
  size_t partner(size_t open) {
    int depth = 0;
    for (size_t k = open; tokens_[k].kind != Token::kEnd; ++k) {
      const std::string_view text = tokens_[k].text;
      depth +=
          (text == "(" || text == "[" || text == "{") - (text == ")" || text == "]" || text == "}");
      if (depth > 0) continue;
      spend(k - open, open);
      return k;
    }
    fail_at(tokens_[open].where, "this '{}' is never closed", tokens_[open].text);
  }

  size_t after_attributes(size_t k) {
    while (tokens_[k].text == "__attribute__" && tokens_[k + 1].text == "(") k = partner(k + 1) + 1;
    return k;
  }

  // A declaration that ends at a comma, a semicolon or a parenthesis.
  struct Declared {
    Words type;  // with aliases spelled out, and "[" for each extent
    size_t name, end;
  };
  Declared read_declaration(size_t first) {
    Declared result{{}, first, first};
    size_t name_word = 0;
    int depth = 0;
    for (size_t& k = result.end; k = after_attributes(k), tokens_[k].kind != Token::kEnd; ++k) {
      const Token& token = tokens_[k];
      depth += (token.text == "(") - (token.text == ")");
      if (depth < 0 || token.text == "," || token.text == ";") break;
      if (token.kind == Token::kName) result.name = k, name_word = result.type.size();
      result.type.push_back(token.text);
      if (token.text == "[" || token.text == "{") k = partner(k);
    }
    if (!result.type.empty()) result.type.erase(result.type.begin() + name_word);
    Words spelled;
    for (const std::string_view word : result.type) {
      const auto alias = aliases_.find(word);
      const Words own{word};
      const Words& words = alias == aliases_.end() ? own : alias->second;
      spend(8 * words.size(), first);
      spelled.insert(spelled.end(), words.begin(), words.end());
    }
    result.type = std::move(spelled);
    return result;
  }

  // Returns where it ends.
  size_t read_alias(size_t keyword) {
    Declared alias = read_declaration(keyword + 1);
    if (has_any(alias.type, "struct union") && !has_any(alias.type, "*")) alias.type = {"struct"};
    aliases_[tokens_[alias.name].text] = std::move(alias.type);
    return alias.end - 1;
  }

  void read_parameters(size_t open) {
    const size_t close = partner(open);
    if (close == open + 2 && tokens_[open + 1].text == "void") return;
    for (size_t first = open + 1; first < close;) {
      const Declared declared = read_declaration(first);
      read_parameter(first, declared);
      first = declared.end + 1;
    }
  }

  void read_parameter(size_t first, const Declared& declared) {
    const Words& type = declared.type;
    const Token& name = tokens_[declared.name];
    RawParameter& parameter = program_.parameters.emplace_back(
        RawParameter{RawParameter::kNumber, std::string(name.text)});
    for (const std::string_view word : type) {
      if (starts_with(word, "image") && word.size() > 5 && word.back() == 't' &&
          word[word.size() - 2] == '_') {
        fail_at(name.where, "'{}' is not supported; pass an array", word);
      }
      parameter.type.append(parameter.type.empty() || word == "*" ? "" : " ")
          .append(word == "[" ? "[]" : word);
    }
    read_numbers(type, parameter);
    if (!has_any(type, "* [")) {
      if (!parameter.dtype) parameter.size = 0;
      if (!parameter.dtype || parameter.size != itemsize(*parameter.dtype))
        parameter.kind = RawParameter::kStruct;
      return;
    }
    parameter.kind =
        has_any(type, "__local local") ? RawParameter::kLocalMemory : RawParameter::kPointer;
    if (parameter.kind == RawParameter::kLocalMemory) return;
    const bool is_constant = has_any(type, "__constant constant");
    if (!is_constant && !has_any(type, "__global global")) {
      fail_at(name.where, "a kernel's pointer must be __global, __constant or __local");
    }
    parameter.points_at_struct = parameter.dtype && parameter.size != itemsize(*parameter.dtype);
    parameter.is_written =
        !is_constant && !has_any({type.begin(), std::find(type.begin(), type.end(), "*")}, "const");

    // The body opens with a variable of the parameter's name and type, which starts at the offset.
    for (size_t k = first; k < declared.end; ++k) {
      const bool is_array = k == declared.name && tokens_[k + 1].text == "[";
      prologue_ += is_array ? format("(*{}) ", name.text) : format("{} ", tokens_[k].text);
      if (is_array) k = partner(k + 1);
    }
    prologue_ += format("= ({0} void*)(({0} char*)clarray_array{1} + clarray_offset{1}); ",
                        is_constant ? "__constant" : "__global", pointers_);
    tokens_[declared.name].text = pool_.emplace_back(format("clarray_array{}", pointers_++));
  }

  // Two marks are always kept apart, so that the driver finds no directive but the pragmas.
  std::string print() const {
    std::string text;
    uint32_t line = 1;
    bool is_in_pragma = false;
    for (size_t k = 0; k < tokens_.size(); ++k) {
      const Token& token = tokens_[k];
      refuse_if_stray(token);
      if (token.text == "#" || token.text == "##") fail_at(token.where, "stray '{}'", token.text);
      if (const auto insertion = insertions_.find(k); insertion != insertions_.end())
        text += insertion->second;
      for (; line < token.line_of_use && !is_in_pragma; ++line) text += '\n';
      if (token.kind == Token::kPragmaEnd) {
        text += '\n';
        ++line;
      } else {
        const bool is_joined =
            k > 0 && !token.follows_space &&
            (is_among(token.text, "( ) [ ] , ;") || is_among(tokens_[k - 1].text, "( ["));
        text.append(is_joined ? "" : " ").append(token.text);
      }
      if (token.kind >= Token::kPragma) is_in_pragma = token.kind == Token::kPragma;
    }
    return text;
  }

  Tokens tokens_;
  std::string_view name_;
  RawProgram program_;
  TextPool pool_;
  std::map<std::string_view, Words> aliases_;
  std::map<size_t, std::string> insertions_;  // by the token that they go before
  std::string prologue_;
  size_t pointers_ = 0, work_ = 0;
};

}  // namespace

RawProgram adapt_opencl(const RawSource& source, std::string_view name, const RawTarget& target) {
  const std::string predefined = predefined_macros(target);
  std::deque<Section> sections{{name, "predefined macros", predefined}};
  Preprocessor preprocessor(sections.back());
  for (const std::string& directive : source.options.directives) {
    preprocessor.run(sections.emplace_back(Section{name, "options", directive}));
  }
  const Section& section = sections.emplace_back(Section{name, "source", source.code});
  return Adapter(preprocessor.run(section), name).adapt(section);
}

}  // namespace clarray::dialect
