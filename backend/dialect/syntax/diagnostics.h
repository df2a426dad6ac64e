// Places in the user's source, errors that point at them, and the limits on that source.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string_view>
#include <utility>

namespace clarray::dialect {

// docs/kernels.md states these limits.
constexpr size_t kMaxSourceBytes = 256 << 10;    // in each section
constexpr size_t kMaxExpansionBytes = 1 << 20;   // that macros read and produce, in all
constexpr int kMaxNesting = 128;                 // of brackets, statements, macros and calls
constexpr size_t kMaxChainLength = 1000;         // of `a + b + ...` and `else if ...`
constexpr size_t kMaxFunctionInstances = 1000;   // a template counts once for each set of types
constexpr size_t kMaxOperations = 500'000;       // once every call is inlined, as GPUs do
constexpr size_t kMaxGeneratedBytes = 16 << 20;  // of OpenCL C
constexpr int64_t kMaxArrayElements = 4096;

// One of the strings that make up a kernel, such as its "preamble".
struct Section {
  std::string_view kernel_name, name, text;
};

struct Location {
  const Section* section = nullptr;
  uint32_t offset = 0;  // in bytes
  uint32_t line = 1;
};

// Throws a CompileError that shows the user's line, with a caret under `where`.
[[noreturn]] void throw_compile_error(Location where, std::string_view message);

template <typename... Args>
[[noreturn]] void fail_at(Location where, fmt::format_string<Args...> format, Args&&... args) {
  throw_compile_error(where, fmt::format(format, std::forward<Args>(args)...));
}

// Counts one level of recursion while it lives, so that no source can overflow the stack.
class NestingGuard {
 public:
  NestingGuard(int& depth, Location where);
  ~NestingGuard() { --depth_; }
  NestingGuard(const NestingGuard&) = delete;
  NestingGuard& operator=(const NestingGuard&) = delete;

 private:
  int& depth_;
};

constexpr bool is_utf8_continuation(char byte) { return (byte & 0xc0) == 0x80; }

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

constexpr bool starts_with(std::string_view text, std::string_view prefix) {
  return text.substr(0, prefix.size()) == prefix;
}

// Whether `word` is in a list of words that single spaces separate.
bool is_among(std::string_view word, std::string_view words);

}  // namespace clarray::dialect
