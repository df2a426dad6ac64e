// The built-in types and functions that are written in the dialect itself, in
// kernels/dialect/library. A kernel gets only the parts that it names.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace clarray::dialect {

struct LibraryPart {
  std::string key;  // the same for all the names in it
  std::string_view file;
  bool is_for_calls = false;  // its names are common ones for variables, which do not need it
  std::string macros;         // directives that go ahead of the file
};

std::optional<LibraryPart> library_part(std::string_view name);

}  // namespace clarray::dialect
