// The special functions of kernels/dialect, which users' kernels and ufuncs both call.
#pragma once

#include <string_view>
#include <vector>

namespace clarray::dialect {

// The files that one needs, in order and with its own last. Names have no folder or suffix.
inline std::vector<std::string_view> special_function_files(std::string_view name) {
  if (name == "erfinv" || name == "normcdfinv") return {"erfcx", "erfinv_fit", "erfcinv", name};
  if (name == "erfcinv") return {"erfcx", "erfinv_fit", name};
  if (name == "normcdf") return {"erfcx", name};
  return {name};
}

}  // namespace clarray::dialect
