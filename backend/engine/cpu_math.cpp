#include "engine/cpu_math.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "dialect/spelling.h"
#include "runtime/kernel_files.h"

namespace clarray::engine {
namespace {

using fmt::format;

constexpr std::string_view kFunctions[] = {
    "acos",  "acosh", "asin", "asinh", "atan",  "atan2", "atanh", "cbrt",  "cos", "cosh",
    "cospi", "erf",   "erfc", "exp",   "exp10", "exp2",  "expm1", "hypot", "log", "log10",
    "log1p", "log2",  "pow",  "rint",  "sin",   "sinh",  "sinpi", "tan",   "tanh"};
constexpr std::string_view kGammas[] = {"lgamma", "tgamma"};  // which need fp64

std::string_view file(std::string_view name) {
  return runtime::kernel_file(format("cpu_math/{}.cl", name));
}

bool has_word(std::string_view text, std::string_view word) {
  const auto is_in_name = [&](size_t at) {
    return at < text.size() &&
           (std::isalnum(static_cast<unsigned char>(text[at])) || text[at] == '_');
  };
  for (size_t at = text.find(word); at != text.npos; at = text.find(word, at + 1)) {
    if (!is_in_name(at - 1) && !is_in_name(at + word.size())) return true;
  }
  return false;
}

// The files share their macros, which must not reach the program.
std::string undefine_macros(std::string_view text) {
  constexpr std::string_view kDefine = "\n#define ";
  std::string lines;
  for (size_t at = text.find(kDefine); at != text.npos; at = text.find(kDefine, at)) {
    at += kDefine.size();
    lines += format("#undef {}\n", text.substr(at, text.find_first_of(" (", at) - at));
  }
  return lines;
}

std::string in_precision(std::string_view type, std::string_view integer, std::string_view limits,
                         std::string_view more = "") {
  std::string text;
  for (const char* name :
       {"arithmetic", "radicals", "exponentials", "logarithms", "circular", "errors"}) {
    text += file(name);
  }
  text += more;
  return dialect::with_macros({{"T", std::string(type)},
                               {"I", std::string(integer)},
                               {"U", format("u{}", integer)},
                               {"AS_T", format("as_{}", type)},
                               {"AS_I", format("as_{}", integer)},
                               {"AS_U", format("as_u{}", integer)},
                               {"REAL(name)", format("{}_##name", limits)},
                               {"OWN(name)", format("clarray_{}_##name", type)}},
                              text + undefine_macros(text));
}

template <typename Names>
std::string rename(const Names& names) {
  std::string text;
  for (const std::string_view name : names) {
    text += format("#undef {0}\n#define {0} clarray_{0}\n", name);
  }
  return text;
}

// Overloads need Clang. An x86 with no fused multiply-add would emulate it, far too slowly.
std::string all_functions() {
  return format(
      "#if defined(__clang__) && (defined(__FMA__) || !defined(__SSE2__))\n"
      "#define CLARRAY_OWN_MATH\n{}{}{}#if CLARRAY_FP64\n{}{}#endif\n#endif\n",
      rename(kFunctions), file("coefficients"), in_precision("float", "int", "FLT"),
      rename(kGammas), in_precision("double", "long", "DBL", file("gammas")));
}

}  // namespace

std::string cpu_math_for(std::string_view source) {
  const auto is_named = [&](std::string_view name) { return has_word(source, name); };
  const bool is_needed = std::any_of(std::begin(kFunctions), std::end(kFunctions), is_named) ||
                         std::any_of(std::begin(kGammas), std::end(kGammas), is_named);
  return is_needed ? all_functions() : "";
}

}  // namespace clarray::engine
