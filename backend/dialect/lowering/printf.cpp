// printf, whose format is checked against its arguments and then written out afresh.
#include <algorithm>

#include "dialect/lowering/builtins.h"
#include "dialect/lowering/conversions.h"

namespace clarray::dialect {
namespace {

// A literal that holds only letters, digits, plain punctuation and escapes.
std::string quoted(const Emitter& out, std::string_view source) {
  std::string text = "\"";
  for (size_t k = 0; k < source.size(); ++k) {
    const auto byte = static_cast<unsigned char>(source[k]);
    if (byte == '\\') {
      const std::string_view escape = source.substr(k++, 2);
      if (!is_among(escape, R"(\n \t \r \\ \" \')"))
        out.fail("printf cannot take the escape {}", escape);
      text += escape;
    } else if (byte < ' ' || byte > '~' || byte == '?') {
      text += fmt::format("\\{:03o}", byte);
    } else {
      text += source[k];
    }
  }
  return text + '"';
}

}  // namespace

Value call_printf(Emitter& out, std::string_view format, std::vector<Printed> arguments) {
  std::string rewritten;
  std::string codes;
  size_t used = 0;
  for (size_t start = format.find('%'); start != format.npos; start = format.find('%')) {
    const size_t length =
        std::min(format.find_first_not_of("-+ #0123456789.", start + 1), format.size());
    const size_t end = std::min(format.find_first_not_of("hlzjt", length), format.size());
    const char letter = end < format.size() ? format[end] : ' ';
    const std::string_view conversion = format.substr(start, end + 1 - start);
    const std::string_view size = format.substr(length, end - length);
    rewritten += format.substr(0, length);
    format.remove_prefix(std::min(end + 1, format.size()));
    if (conversion == "%%") {
      rewritten += 'c';  // Mesa 22 would print both signs
      codes += ", '%'";
      continue;
    }
    if (used == arguments.size()) out.fail("printf has no argument for '{}'", conversion);
    Printed& argument = arguments[used++];
    const auto is_one_of = [&](std::string_view letters) {
      return letters.find(letter) != letters.npos;
    };
    const Type type = argument.value ? argument.value->type : Type{};
    if (letter == 's' && !argument.value) {
      codes += ", " + quoted(out, argument.text);
    } else if (is_one_of("fFeEgGaA") && type.is_scalar() && is_float(type.dtype)) {
      codes += ", " + convert(out, *argument.value, Dtype::kFloat64).code;
    } else if (is_one_of("cdiouxX") && type.is_integral()) {
      const size_t bytes = size == "hh"                    ? 1
                           : size == "h"                   ? 2
                           : size.empty() || letter == 'c' ? 4
                                                           : 8;
      const Dtype dtype = *find_dtype(is_one_of("cdi") ? Kind::kSigned : Kind::kUnsigned, bytes);
      codes += ", " + convert(out, *argument.value, dtype).code;
      if (bytes == 8) rewritten += 'l';
    } else {
      out.fail("printf cannot print argument {} with '{}'", used + 1, conversion);
    }
    rewritten += letter;
  }
  if (used != arguments.size()) out.fail("printf has more arguments than its format takes");
  out.faulting_site();  // so that it runs, and in order, even if nobody wants its arrays
  ++out.side_effects;
  return scalar_value(Dtype::kInt32,
                      fmt::format("printf({}{})", quoted(out, rewritten.append(format)), codes));
}

}  // namespace clarray::dialect
