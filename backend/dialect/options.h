// The compiler options that a user gives with a kernel. They are NVRTC's or OpenCL's, and most only
// permit something, so those are ignored.
#pragma once

#include <string>
#include <vector>

namespace clarray::dialect {

struct Options {
  std::vector<std::string> directives;  // a #define or an #undef for each -D and -U
  bool contracts = true;                // unless --fmad=false
};

// Throws ValueError for one that would change what the source means, and cannot.
Options parse_options(const std::vector<std::string>& options);

}  // namespace clarray::dialect
