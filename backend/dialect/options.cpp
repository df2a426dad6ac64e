#include "dialect/options.h"

#include <algorithm>
#include <optional>

#include "dialect/syntax/diagnostics.h"
#include "runtime/fail.h"

namespace clarray::dialect {

Options parse_options(const std::vector<std::string>& options) {
  Options result;
  for (size_t k = 0; k < options.size(); ++k) {
    const std::string& option = options[k];
    // What follows `-D`, `--define-macro=` or either of them alone.
    const auto value_of = [&](std::string_view brief,
                              std::string_view full) -> std::optional<std::string> {
      if (!starts_with(option, brief) && !starts_with(option, full)) return std::nullopt;
      const size_t start =
          option.find_first_not_of(" =", starts_with(option, full) ? full.size() : brief.size());
      if (start == option.npos && k + 1 == options.size())
        fail<ValueError>("the option {} needs a macro's name", option);
      std::string value = start == option.npos ? options[++k] : option.substr(start);
      if (value.find_first_of("\r\n") != value.npos)
        fail<ValueError>("an option must be one line, not '{}'", value);
      return value;
    };
    if (std::optional<std::string> macro = value_of("-D", "--define-macro")) {
      const size_t equals = macro->find('=');
      result.directives.push_back(
          "#define " + (equals == macro->npos ? *macro + " 1" : macro->replace(equals, 1, " ")));
    } else if (const std::optional<std::string> name = value_of("-U", "--undefine-macro")) {
      result.directives.push_back("#undef " + *name);
    } else if (is_among(option, "--fmad=false -fmad=false")) {
      result.contracts = false;
    } else if (starts_with(option, "-include") || starts_with(option, "--pre-include") ||
               option == "-cl-single-precision-constant") {
      fail<ValueError>("the option {} is not supported; change the source instead", option);
    }
  }
  return result;
}

}  // namespace clarray::dialect
