#include "dialect/syntax/diagnostics.h"

#include <algorithm>
#include <string>

#include "runtime/fail.h"

namespace clarray::dialect {
namespace {

constexpr size_t kContextBytes = 100;  // shown on each side of the caret

size_t count_characters(std::string_view text) {
  return text.size() - std::count_if(text.begin(), text.end(), is_utf8_continuation);
}

// Control characters would shift the caret or cut the message short.
std::string printable(std::string_view text) {
  std::string result(text);
  const auto is_control = [](unsigned char byte) { return byte < ' '; };
  std::replace_if(result.begin(), result.end(), is_control, ' ');
  return result;
}

std::string keep_end(std::string_view text) {
  if (text.size() <= kContextBytes) return printable(text);
  size_t start = text.size() - kContextBytes;
  while (start < text.size() && is_utf8_continuation(text[start])) ++start;
  return "..." + printable(text.substr(start));
}

std::string keep_start(std::string_view text, size_t bytes) {
  if (text.size() <= bytes) return printable(text);
  while (bytes > 0 && is_utf8_continuation(text[bytes])) --bytes;
  return printable(text.substr(0, bytes)) + "...";
}

}  // namespace

void throw_compile_error(Location where, std::string_view message) {
  if (const Location* blamed = where.section->blamed; blamed && blamed->section) where = *blamed;
  const Section& section = *where.section;
  std::string_view before = section.text.substr(0, where.offset);
  before.remove_prefix(before.find_last_of("\r\n") + 1);
  if (starts_with(before, kByteOrderMark)) before.remove_prefix(kByteOrderMark.size());
  std::string_view after = section.text.substr(where.offset);
  after = after.substr(0, after.find_first_of("\r\n"));

  const std::string shown_before = keep_end(before);
  fail<CompileError>("kernel '{}', {}, line {}, column {}: {}\n  {}{}\n  {}^", section.kernel_name,
                     section.name, where.line, count_characters(before) + 1,
                     keep_start(message, 4 * kContextBytes), shown_before,
                     keep_start(after, kContextBytes),
                     std::string(count_characters(shown_before), ' '));
}

NestingGuard::NestingGuard(int& depth, Location where) : depth_(depth) {
  if (depth >= kMaxNesting) fail_at(where, "nested more than {} levels deep", kMaxNesting);
  ++depth;
}

bool is_among(std::string_view word, std::string_view words) {
  while (!words.empty()) {
    const size_t length = std::min(words.find(' '), words.size());
    if (words.substr(0, length) == word) return true;
    words.remove_prefix(std::min(length + 1, words.size()));
  }
  return false;
}

std::unordered_set<std::string_view> word_set(std::string_view words) {
  std::unordered_set<std::string_view> set;
  while (!words.empty()) {
    const std::string_view word = *set.insert(words.substr(0, words.find(' '))).first;
    words.remove_prefix(std::min(word.size() + 1, words.size()));
  }
  return set;
}

}  // namespace clarray::dialect
