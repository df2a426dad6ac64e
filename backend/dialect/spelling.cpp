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
    {"float2", "float2", "(float2)(-INFINITY)", "(float2)(INFINITY)"},
    {"double2", "double2", "(double2)(-INFINITY)", "(double2)(INFINITY)"},
}};

// A plain cast of an out-of-range float differs by driver, so saturate in a wide signed type and
// wrap from there. That keeps NumPy's usual result for -1.0 to uint8, which is 255.
std::string float_to_integer(std::string_view value, Dtype from, Dtype to) {
  if (to == Dtype::kUInt64) return fmt::format("clarray_{}_to_ulong({})", value_type(from), value);
  const bool needs_long = to == Dtype::kInt64 || to == Dtype::kUInt32;
  return fmt::format("({})clarray_{}_to_{}({})", value_type(to), value_type(from),
                     needs_long ? "long" : "int", value);
}

std::string cast_complex(std::string_view value, Dtype from, Dtype to) {
  if (!is_complex(from)) {
    return fmt::format("(({})({}, 0))", value_type(to), cast(value, from, real_dtype(to)));
  }
  if (is_complex(to)) return fmt::format("convert_{}({})", value_type(to), value);
  if (to == Dtype::kBool)
    return fmt::format("(uchar)any(({}) != ({})(0))", value, value_type(from));
  return cast(fmt::format("({}).x", value), real_dtype(from), to);
}

}  // namespace

std::string_view value_type(Dtype dtype) { return kSpellings[ordinal(dtype)].value; }
std::string_view storage_type(Dtype dtype) { return kSpellings[ordinal(dtype)].storage; }
std::string_view lowest_value(Dtype dtype) { return kSpellings[ordinal(dtype)].lowest; }
std::string_view highest_value(Dtype dtype) { return kSpellings[ordinal(dtype)].highest; }

std::string vector_type(Dtype dtype, int width) {
  const int count = is_complex(dtype) ? 2 * width : width;
  return fmt::format("{}{}", value_type(real_dtype(dtype)), count > 1 ? std::to_string(count) : "");
}

std::string lane_of(Dtype dtype, std::string_view vector, int lane) {
  if (is_complex(dtype)) return fmt::format("{}.s{:x}{:x}", vector, 2 * lane, 2 * lane + 1);
  return fmt::format("{}.s{:x}", vector, lane);
}

std::string cast(std::string_view value, Dtype from, Dtype to) {
  if (from == to) return fmt::format("({})", value);
  if (is_complex(from) || is_complex(to)) return cast_complex(value, from, to);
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
  if (to == Dtype::kBool) return cast(value, from, to);
  if (to == Dtype::kFloat16) return fmt::format("clarray_half_from_bits(as_ushort({}))", value);
  const std::string bits =
      from == Dtype::kFloat16 ? fmt::format("clarray_half_bits({})", value) : std::string(value);
  return fmt::format("as_{}({})", value_type(to), bits);
}

// A view of other bytes as bools may hold more than zeros and ones.
std::string load(Dtype dtype, std::string_view pointer, std::string_view index) {
  if (dtype == Dtype::kFloat16) return fmt::format("CLARRAY_LOAD_HALF({} + ({}))", pointer, index);
  const std::string element = fmt::format("{}[{}]", pointer, index);
  return dtype == Dtype::kBool ? cast(element, Dtype::kUInt8, dtype) : element;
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
  const std::string type = vector_type(dtype, width);
  const std::string vector = fmt::format("*(__global const {}*)({} + ({}))", type, pointer, index);
  return dtype == Dtype::kBool ? fmt::format("min({}, ({})(1))", vector, type) : vector;
}

std::string store_vector(Dtype dtype, int width, std::string_view pointer, std::string_view index,
                         std::string_view value) {
  if (dtype == Dtype::kFloat16) {
    return fmt::format("clarray_store_half{}({}, {} + ({}))", width, value, pointer, index);
  }
  return fmt::format("*(__global {}*)({} + ({})) = {}", vector_type(dtype, width), pointer, index,
                     value);
}

Macros complex_macros(Dtype dtype) {
  const bool is_wide = dtype == Dtype::kComplex128;
  return {{"R", std::string(value_type(real_dtype(dtype)))},
          {"COMPLEX(f)", fmt::format("clarray_{}_##f", name_of(dtype))},
          {"REAL(name)", is_wide ? "DBL_##name" : "FLT_##name"},
          {"MATH(name)", is_wide ? "M_##name" : "M_##name##_F"}};
}

std::string with_macros(const Macros& macros, std::string_view source) {
  std::string defines;
  std::string undefines;
  for (const auto& [macro, value] : macros) {
    defines += fmt::format("#define {} {}\n", macro, value);
    undefines += fmt::format("#undef {}\n", macro.substr(0, macro.find('(')));
  }
  return fmt::format("{}{}\n{}", defines, source, undefines);
}

}  // namespace clarray::dialect
