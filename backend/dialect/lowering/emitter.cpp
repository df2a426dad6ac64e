#include "dialect/lowering/emitter.h"

#include <algorithm>
#include <cmath>

#include "dialect/spelling.h"
#include "runtime/kernel_files.h"

namespace clarray::dialect {
namespace {

// Drivers that build on Clang stop at 256 open brackets, and a built-in may be a macro with more.
constexpr int kMaxOpenBrackets = 240;

int deepest_bracket(std::string_view code) {
  int depth = 0;
  int deepest = 0;
  for (const char c : code) {
    depth += (c == '(' || c == '[') - (c == ')' || c == ']');
    deepest = std::max(deepest, depth);
  }
  return deepest;
}

std::string spell_real(double value, Dtype dtype) {
  const bool is_double = dtype == Dtype::kFloat64;
  if (!is_double) value = static_cast<float>(value);
  if (!std::isfinite(value)) {
    const std::string_view name = std::isnan(value) ? "NAN" : value < 0 ? "-INFINITY" : "INFINITY";
    return fmt::format("{}{}", is_double ? "(double)" : "", name);
  }
  std::string text =
      is_double ? fmt::format("{}", value) : fmt::format("{}", static_cast<float>(value));
  if (text.find_first_of(".e") == text.npos) text += ".0";
  return is_double ? text : text + 'f';
}

std::string spell_integer(int64_t value, Dtype dtype) {
  if (dtype == Dtype::kUInt64) return fmt::format("{}UL", static_cast<uint64_t>(value));
  if (dtype == Dtype::kUInt32) return fmt::format("{}U", value);
  if (dtype == Dtype::kInt64) return value == INT64_MIN ? "LONG_MIN" : fmt::format("{}L", value);
  return value == INT32_MIN ? "INT_MIN" : std::to_string(value);
}

}  // namespace

Dtype Emitter::on_device(Dtype dtype) const {
  return dtype == Dtype::kFloat64 && !has_fp64_ ? Dtype::kFloat32 : dtype;
}

std::string_view Emitter::spell(Dtype dtype) const { return value_type(on_device(dtype)); }

// Constness is checked here, so the driver never needs to see it.
std::string Emitter::declaration(const Type& type, std::string_view name) const {
  std::string text = type.space == Space::kConstant ? "__constant " : "";
  text += type.form == Type::kVoid ? "void" : spell(type.dtype);
  if (type.is_pointer()) text = type.is_raw_pointer() ? "user_pointer" : text + '*';
  if (!name.empty()) text.append(" ").append(name);
  for (const int64_t extent : type.extents) text += fmt::format("[{}]", extent);
  return text;
}

Value Emitter::literal(const Constant& constant) const {
  const Dtype dtype = on_device(constant.dtype);
  const std::string text =
      is_float(dtype) ? spell_real(constant.real, dtype) : spell_integer(constant.integer, dtype);
  Value value = scalar_value(constant.dtype, text[0] == '-' ? '(' + text + ')' : text);
  value.constant = constant;
  value.is_repeatable = true;
  return value;
}

std::string Emitter::local_name(std::string_view hint) {
  constexpr size_t kLongestHint = 24;
  constexpr std::string_view kAllowed =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  hint = hint.substr(0, kLongestHint);
  return fmt::format("v{}_{}", names_++, hint.substr(0, hint.find_first_not_of(kAllowed)));
}

std::string Emitter::file_scope_name(std::string_view hint) {
  return body_name_ + '_' + local_name(hint);
}

Value Emitter::temporary(const Type& type, std::string_view initializer) {
  const std::string name = fmt::format("t{}", names_++);
  const std::string text = fmt::format("  {}{}{};\n", declaration(type, name),
                                       initializer.empty() ? "" : " = ", initializer);
  check_size(text.size());
  function.temporaries += text;
  return variable(type, name);
}

void Emitter::require(std::string_view file) { add_guarded(file, "once", {}); }

void Emitter::require(std::string_view file, std::string_view suffix, std::string_view type,
                      Definitions definitions) {
  definitions.emplace_back("CLARRAY_T", type);
  definitions.emplace_back("CLARRAY_OF(name)", fmt::format("name##_{}", suffix));
  add_guarded(file, suffix, definitions);
}

std::string Emitter::support(std::string_view file, std::string_view function_name, Dtype dtype,
                             Definitions definitions) {
  const std::string_view suffix = name_of(on_device(dtype));
  require(file, suffix, spell(dtype), std::move(definitions));
  return fmt::format("{}_{}", function_name, suffix);
}

// The guard lets several bodies in one program each bring the same file.
void Emitter::add_guarded(std::string_view file, std::string_view suffix,
                          const Definitions& definitions) {
  const std::string guard = fmt::format("user_has_{}_{}", file, suffix);
  if (!guards_.insert(guard).second) return;
  support_ += fmt::format("#ifndef {0}\n#define {0}\n", guard);
  for (const auto& [name, text] : definitions)
    support_ += fmt::format("#define {} {}\n", name, text);
  support_ += runtime::kernel_file(fmt::format("dialect/{}.cl", file));
  for (const auto& [name, text] : definitions) {
    support_ += fmt::format("#undef {}\n", name.substr(0, name.find('(')));
  }
  support_ += "#endif\n\n";
}

std::string_view Emitter::faulting_site() {
  may_fault_ = true;
  return "site";
}

void Emitter::line(std::string_view code) {
  if (deepest_bracket(code) > kMaxOpenBrackets) {
    fail("this statement is too deeply nested for OpenCL compilers; split it into several");
  }
  const size_t margin = 2 * static_cast<size_t>(function.indent);
  check_size(margin + code.size());
  function.statements.append(margin, ' ').append(code) += '\n';
}

void Emitter::open(std::string_view header) {
  line(header.empty() ? "{" : fmt::format("{} {{", header));
  if (++function.indent > kMaxOpenBrackets)
    fail("blocks are too deeply nested for OpenCL compilers");
}

void Emitter::close(std::string_view trailer) {
  --function.indent;
  line(fmt::format("}}{}", trailer));
}

void Emitter::add_to_file(std::string_view code) {
  check_size(code.size());
  file_.append(code) += "\n\n";
}

void Emitter::finish_function(std::string_view result, std::string_view name,
                              const std::vector<std::string>& parameters) {
  const FunctionText text = std::exchange(function, {});
  file_ += fmt::format("{} {}({}{}const clarray_site* site) {{\n{}{}}}\n\n", result, name,
                       comma_separated(parameters), parameters.empty() ? "" : ", ",
                       text.temporaries, text.statements);
}

void Emitter::check_size(size_t more_bytes) {
  generated_bytes_ += more_bytes;
  if (generated_bytes_ > kMaxGeneratedBytes) {
    fail("the translated kernel passes its limit of {} bytes", kMaxGeneratedBytes);
  }
}

std::string comma_separated(const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items) text.append(text.empty() ? "" : ", ").append(item);
  return text;
}

}  // namespace clarray::dialect
