#include "dialect/spelling.h"

#include <fmt/core.h>

#include <array>

namespace clarray::dialect {
namespace {

struct Spelling {
  std::string_view value, storage, lowest, highest;
};

// In the order of Dtype.
constexpr std::array<Spelling, kDtypes.size()> kSpellings = {{
    {"uchar", "uchar", "0", "1"},
    {"char", "char", "CHAR_MIN", "CHAR_MAX"},
    {"short", "short", "SHRT_MIN", "SHRT_MAX"},
    {"int", "int", "INT_MIN", "INT_MAX"},
    {"long", "long", "LONG_MIN", "LONG_MAX"},
    {"uchar", "uchar", "0", "UCHAR_MAX"},
    {"ushort", "ushort", "0", "USHRT_MAX"},
    {"uint", "uint", "0", "UINT_MAX"},
    {"ulong", "ulong", "0", "ULONG_MAX"},
    {"float", "half", "(-INFINITY)", "INFINITY"},
    {"float", "float", "(-INFINITY)", "INFINITY"},
    {"double", "double", "(-INFINITY)", "INFINITY"},
}};

// A plain cast of an out-of-range float differs by driver, so saturate in a wide signed type and
// wrap from there. That keeps NumPy's usual result for -1.0 to uint8, which is 255.
std::string float_to_integer(std::string_view value, Dtype from, Dtype to) {
  if (to == Dtype::kUInt64) return fmt::format("clarray_{}_to_ulong({})", value_type(from), value);
  const bool needs_long = to == Dtype::kInt64 || to == Dtype::kUInt32;
  return fmt::format("({})clarray_{}_to_{}({})", value_type(to), value_type(from),
                     needs_long ? "long" : "int", value);
}

}  // namespace

std::string_view value_type(Dtype dtype) { return kSpellings[ordinal(dtype)].value; }
std::string_view storage_type(Dtype dtype) { return kSpellings[ordinal(dtype)].storage; }
std::string_view lowest_value(Dtype dtype) { return kSpellings[ordinal(dtype)].lowest; }
std::string_view highest_value(Dtype dtype) { return kSpellings[ordinal(dtype)].highest; }

std::string cast(std::string_view value, Dtype from, Dtype to) {
  if (from == to) return fmt::format("({})", value);
  if (to == Dtype::kBool) return fmt::format("(uchar)(({}) != 0)", value);
  if (to == Dtype::kFloat16) {
    const std::string_view wide = from == Dtype::kFloat64 ? "double" : "float";
    return fmt::format("clarray_{0}_to_half(({0})({1}))", wide, value);
  }
  if (is_float(from) && !is_float(to)) return float_to_integer(value, from, to);
  return fmt::format("({})({})", value_type(to), value);
}

std::string cast_output(std::string_view value, Dtype from, Dtype to, bool is_stored) {
  const bool is_float32 = from == Dtype::kFloat16 || from == Dtype::kFloat32;
  if (is_stored && is_float32 && to == Dtype::kFloat16) return std::string(value);
  if (from != Dtype::kFloat16) return cast(value, from, to);
  return cast(cast(value, Dtype::kFloat32, from), from, to);
}

std::string reinterpret(std::string_view value, Dtype from, Dtype to) {
  if (from == to) return std::string(value);
  if (to == Dtype::kFloat16) return fmt::format("clarray_half_from_bits(as_ushort({}))", value);
  const std::string bits =
      from == Dtype::kFloat16 ? fmt::format("clarray_half_bits({})", value) : std::string(value);
  return fmt::format("as_{}({})", value_type(to), bits);
}

std::string load(Dtype dtype, std::string_view pointer, std::string_view index) {
  if (dtype == Dtype::kFloat16) return fmt::format("CLARRAY_LOAD_HALF({} + ({}))", pointer, index);
  return fmt::format("{}[{}]", pointer, index);
}

std::string store(Dtype dtype, std::string_view pointer, std::string_view index,
                  std::string_view value) {
  if (dtype == Dtype::kFloat16) {
    return fmt::format("CLARRAY_STORE_HALF((float)({}), {} + ({}))", value, pointer, index);
  }
  return fmt::format("{}[{}] = {}", pointer, index, value);
}

std::string load_vector(Dtype dtype, int width, std::string_view pointer, std::string_view index) {
  if (dtype == Dtype::kFloat16) {
    return fmt::format("clarray_load_half{}({} + ({}))", width, pointer, index);
  }
  return fmt::format("*(__global const {}{}*)({} + ({}))", value_type(dtype), width, pointer,
                     index);
}

std::string store_vector(Dtype dtype, int width, std::string_view pointer, std::string_view index,
                         std::string_view value) {
  if (dtype == Dtype::kFloat16) {
    return fmt::format("clarray_store_half{}({}, {} + ({}))", width, value, pointer, index);
  }
  return fmt::format("*(__global {}{}*)({} + ({})) = {}", value_type(dtype), width, pointer, index,
                     value);
}

}  // namespace clarray::dialect
