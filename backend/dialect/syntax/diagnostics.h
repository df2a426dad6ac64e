// Places in the user's source, errors that point at them, and the limits on that source.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string_view>
#include <unordered_set>
#include <utility>

namespace clarray::dialect {

// docs/kernels.md states these limits.
constexpr size_t kMaxSourceBytes = 256 << 10;      // in each section
constexpr size_t kMaxExpansionBytes = 1 << 20;     // that macros read and produce, in all
constexpr int kMaxNesting = 128;                   // of brackets, statements, macros and calls
constexpr size_t kMaxChainLength = 1000;           // of `a + b + ...` and `else if ...`
constexpr size_t kMaxFunctionInstances = 1000;     // a template counts once for each set of types
constexpr size_t kMaxOperations = 500'000;         // once every call is inlined, as GPUs do
constexpr size_t kMaxGeneratedBytes = 16 << 20;    // of OpenCL C
constexpr size_t kMaxTypeInstances = 1000;         // of structs and templates of types
constexpr int kMaxTypeDepth = 16;                  // of pointers, arrays and structs in each other
constexpr size_t kMaxUsedNamespaces = 16;          // by one scope
constexpr int64_t kMaxArrayElements = 4096;        // numbers in one local or constant variable
constexpr int64_t kMaxObjectBytes = 1 << 30;       // of any type
constexpr int64_t kMaxInitializedBytes = 1 << 20;  // of a module's variable

struct Location;

// One of the strings that make up a kernel, such as its "preamble".
struct Section {
  std::string_view kernel_name, name, text;
  const Location* blamed = nullptr;  // for clarray's own source: the user's code that led to it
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
std::unordered_set<std::string_view> word_set(std::string_view words);

}  // namespace clarray::dialect
