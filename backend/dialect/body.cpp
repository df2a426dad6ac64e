#include "dialect/body.h"

#include <fmt/core.h>

#include <algorithm>

#include "dialect/spelling.h"

namespace clarray::dialect {

bool has_raw_parameter(const Body& body) {
  return std::any_of(body.parameters.begin(), body.parameters.end(),
                     [](const Parameter& parameter) { return is_raw(parameter.passing); });
}

std::string declare(const Parameter& parameter, std::string_view name) {
  const auto [dtype, passing] = parameter;
  if (!is_raw(passing)) {
    return fmt::format("{}{} {}", value_type(dtype), is_written(passing) ? "*" : "", name);
  }
  return fmt::format("__global {0}{1}* {2}, const clarray_index* {2}_layout",
                     is_written(passing) ? "" : "const ", storage_type(dtype), name);
}

std::string forward(const Parameter& parameter, std::string_view name) {
  return is_raw(parameter.passing) ? fmt::format("{0}, {0}_layout", name) : std::string(name);
}

}  // namespace clarray::dialect
