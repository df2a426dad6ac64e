#include "dialect/syntax/constant.h"

#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <string>

#include "clarray/scalar.h"

namespace clarray::dialect {
namespace {

int bits_of(Dtype dtype) { return 8 * itemsize(dtype); }
bool is_signed(Dtype dtype) { return kind_of(dtype) == Kind::kSigned; }

template <typename Integer>
Constant integer_to_real(Integer value, Dtype dtype) {
  // Going through double would round a float twice.
  return real_constant(
      dtype, dtype == Dtype::kFloat64 ? static_cast<double>(value) : static_cast<float>(value));
}

std::optional<Constant> read_character(std::string_view quoted) {
  constexpr std::string_view kEscapes = "0nrt\\'\"";
  constexpr char kEscaped[] = "\0\n\r\t\\'\"";
  if (quoted.size() == 3) return integer_constant(Dtype::kInt8, quoted[1]);
  if (quoted.size() > 4 && quoted[1] == '\\') {  // '\x7f' or '\177'
    const bool is_hex = quoted[2] == 'x';
    uint8_t code = 0;
    const char* last = &quoted.back();
    const auto [end, error] = std::from_chars(&quoted[2 + is_hex], last, code, is_hex ? 16 : 8);
    if (end == last && error == std::errc()) return integer_constant(Dtype::kInt8, code);
  }
  if (quoted.size() != 4 || quoted[1] != '\\') return std::nullopt;
  const size_t escape = kEscapes.find(quoted[2]);
  if (escape == kEscapes.npos) return std::nullopt;
  return integer_constant(Dtype::kInt8, kEscaped[escape]);
}

std::optional<Constant> read_real(std::string text) {
  const bool is_single = text.back() == 'f';
  if (is_single || text.back() == 'l') text.pop_back();
  if (const size_t point = text.find('.'); point != text.npos) {
    text.replace(point, 1, std::localeconv()->decimal_point);  // strtod follows the locale
  }
  char* end = nullptr;
  const double value =
      is_single ? std::strtof(text.c_str(), &end) : std::strtod(text.c_str(), &end);
  if (*end != '\0') return std::nullopt;
  return real_constant(is_single ? Dtype::kFloat32 : Dtype::kFloat64, value);
}

std::optional<Constant> read_integer(std::string_view text) {
  int base = text[0] == '0' ? 8 : 10;
  if (starts_with(text, "0x") || starts_with(text, "0b")) {
    base = text[1] == 'x' ? 16 : 2;
    text.remove_prefix(2);
  }
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  const std::string_view suffix = text.substr(end - text.data());
  if (error != std::errc() || !(suffix.empty() || is_among(suffix, "u l ul lu ll ull llu"))) {
    return std::nullopt;
  }
  const bool is_unsigned = suffix.find('u') != suffix.npos;
  const bool is_long = suffix.find('l') != suffix.npos;
  Dtype dtype = !is_unsigned && value <= INT64_MAX ? Dtype::kInt64 : Dtype::kUInt64;
  if (!is_long && (is_unsigned || base != 10) && value <= UINT32_MAX) dtype = Dtype::kUInt32;
  if (!is_long && !is_unsigned && value <= INT32_MAX) dtype = Dtype::kInt32;
  return integer_constant(dtype, value);
}

std::optional<Constant> read_number(std::string_view written) {
  std::string text;
  for (const char c : written) {
    if (c != '\'') text += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  const bool is_real = text.find_first_of(starts_with(text, "0x") ? "p" : ".e") != text.npos;
  return is_real ? read_real(text) : read_integer(text);
}

template <typename Number>
bool compare(std::string_view op, Number a, Number b) {
  if (op == "<") return a < b;
  if (op == ">") return a > b;
  if (op == "<=") return a <= b;
  if (op == ">=") return a >= b;
  return (a == b) == (op == "==");
}

uint64_t fold_shift(std::string_view op, const Constant& left, uint64_t count) {
  const uint64_t bits = left.integer;
  const bool is_too_far = count >= static_cast<uint64_t>(bits_of(left.dtype));
  if (op == "<<") return is_too_far ? 0 : bits << count;
  const uint64_t sign = is_signed(left.dtype) && left.integer < 0 ? ~uint64_t{0} : 0;
  return is_too_far ? sign : ((bits ^ sign) >> count) ^ sign;
}

uint64_t fold_integers(std::string_view op, const Constant& left, const Constant& right) {
  const uint64_t a = left.integer;
  const uint64_t b = right.integer;
  if (is_shift(op)) return fold_shift(op, left, b);
  if (op == "+") return a + b;
  if (op == "-") return a - b;
  if (op == "*") return a * b;
  if (op == "&") return a & b;
  if (op == "|") return a | b;
  if (op == "^") return a ^ b;
  if (b == 0) return 0;
  if (!is_signed(left.dtype)) return op == "/" ? a / b : a % b;
  if (right.integer == -1) return op == "/" ? 0 - a : 0;
  return op == "/" ? left.integer / right.integer : left.integer % right.integer;
}

double fold_reals(std::string_view op, double a, double b) {
  if (op == "+") return a + b;
  if (op == "-") return a - b;
  return op == "*" ? a * b : a / b;
}

}  // namespace

Dtype promoted(Dtype dtype) {
  if (itemsize(dtype) >= 4) return dtype;
  return is_float(dtype) ? Dtype::kFloat32 : Dtype::kInt32;
}

Dtype common_dtype(Dtype a, Dtype b) {
  a = promoted(a);
  b = promoted(b);
  if (is_float(a) != is_float(b)) return is_float(a) ? a : b;
  if (itemsize(a) != itemsize(b)) return itemsize(a) > itemsize(b) ? a : b;
  return is_signed(a) ? b : a;
}

Constant integer_constant(Dtype dtype, uint64_t bits) {
  if (dtype == Dtype::kBool) return {dtype, bits != 0};
  const uint64_t top = uint64_t{1} << (bits_of(dtype) - 1);
  bits &= top | (top - 1);
  return {dtype, static_cast<int64_t>(is_signed(dtype) ? (bits ^ top) - top : bits)};
}

Constant real_constant(Dtype dtype, double value) {
  return {dtype, 0, Scalar(value).to(dtype).to_double()};
}

Constant read_literal(std::string_view text, Location where) {
  const std::optional<Constant> value = text[0] == '\'' ? read_character(text) : read_number(text);
  if (!value) fail_at(where, "the literal {} is malformed or too large", text);
  return *value;
}

std::optional<Constant> converted(const Constant& value, Dtype dtype) {
  if (dtype == Dtype::kBool) return integer_constant(dtype, !value.is_zero());
  if (!is_float(value.dtype)) {
    if (!is_float(dtype)) return integer_constant(dtype, value.integer);
    return is_signed(value.dtype) ? integer_to_real(value.integer, dtype)
                                  : integer_to_real(static_cast<uint64_t>(value.integer), dtype);
  }
  if (is_float(dtype)) return real_constant(dtype, value.real);
  const double whole = std::trunc(value.real);
  const double end = std::ldexp(1, bits_of(dtype) - is_signed(dtype));
  if (!(whole >= (is_signed(dtype) ? -end : 0) && whole < end)) return std::nullopt;
  return integer_constant(dtype,
                          whole < 0 ? static_cast<int64_t>(whole) : static_cast<uint64_t>(whole));
}

Constant fold(std::string_view op, const Constant& operand) {
  const uint64_t bits = operand.integer;
  if (op == "!") return integer_constant(Dtype::kBool, operand.is_zero());
  if (op == "+") return operand;
  if (is_float(operand.dtype)) return real_constant(operand.dtype, -operand.real);
  return integer_constant(operand.dtype, op == "-" ? 0 - bits : ~bits);
}

Constant fold(std::string_view op, const Constant& left, const Constant& right) {
  const Dtype dtype = left.dtype;
  if (!is_comparison(op)) {
    return is_float(dtype) ? real_constant(dtype, fold_reals(op, left.real, right.real))
                           : integer_constant(dtype, fold_integers(op, left, right));
  }
  const bool holds = is_float(dtype)    ? compare(op, left.real, right.real)
                     : is_signed(dtype) ? compare(op, left.integer, right.integer)
                                        : compare<uint64_t>(op, left.integer, right.integer);
  return integer_constant(Dtype::kBool, holds);
}

}  // namespace clarray::dialect
