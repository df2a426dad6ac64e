#pragma once

#include <fmt/core.h>

#include <utility>

#include "clarray/error.h"

namespace clarray {

// Throws an `Exception` with a formatted message.
template <typename Exception, typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Exception(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace clarray
