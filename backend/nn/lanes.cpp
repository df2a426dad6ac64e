#include "nn/lanes.h"

#include <fmt/core.h>

#include "dialect/spelling.h"

namespace clarray::nn {

ops::Macros lane_macros(Dtype stored, bool in_lanes) {
  const std::string value = fmt::format("{}{}", dialect::value_type(stored), in_lanes ? "16" : "");
  const char* const integers = stored == Dtype::kFloat64 ? "long16" : "int16";
  return {{"IN_LANES", ops::flag(in_lanes)},
          {"STORED", std::string(dialect::storage_type(stored))},
          {"IS_HALF", ops::flag(stored == Dtype::kFloat16)},
          {"LOAD(array, at)", dialect::load(stored, "array", "at")},
          {"STORE(array, at, value)", dialect::store(stored, "array", "at", "value")},
          {"V", value},
          {"M", in_lanes ? integers : "clarray_index"},
          {"TO_V", "convert_" + value}};
}

}  // namespace clarray::nn
