// The built-in type names and constants. A kernel may declare any of these names for itself.
#include <cfloat>
#include <cmath>

#include "dialect/lowering/builtins.h"

namespace clarray::dialect {
namespace {

std::map<std::string, Constant, std::less<>> make_constants() {
  constexpr double kPi = 3.14159265358979323846;
  constexpr double kLn2 = 0.693147180559945309417;
  constexpr double kLn10 = 2.30258509299404568402;
  std::map<std::string, Constant, std::less<>> constants = {
      {"true", {Dtype::kBool, 1}},
      {"false", {Dtype::kBool, 0}},
      {"NULL", {Dtype::kInt64, 0}},
      {"nullptr", {Dtype::kInt64, 0}},
      {"CHAR_BIT", {Dtype::kInt32, 8}},
      {"CHAR_MIN", {Dtype::kInt32, INT8_MIN}},
      {"CHAR_MAX", {Dtype::kInt32, INT8_MAX}},
      {"SIZE_MAX", {Dtype::kUInt64, -1}},
      {"UCHAR_MAX", {Dtype::kInt32, UINT8_MAX}},
      {"SHRT_MIN", {Dtype::kInt32, INT16_MIN}},
      {"SHRT_MAX", {Dtype::kInt32, INT16_MAX}},
      {"USHRT_MAX", {Dtype::kInt32, UINT16_MAX}},
      {"INT_MIN", {Dtype::kInt32, INT32_MIN}},
      {"INT_MAX", {Dtype::kInt32, INT32_MAX}},
      {"UINT_MAX", {Dtype::kUInt32, UINT32_MAX}},
      {"LONG_MIN", {Dtype::kInt64, INT64_MIN}},
      {"LONG_MAX", {Dtype::kInt64, INT64_MAX}},
      {"ULONG_MAX", {Dtype::kUInt64, -1}},
      {"LLONG_MIN", {Dtype::kInt64, INT64_MIN}},
      {"LLONG_MAX", {Dtype::kInt64, INT64_MAX}},
      {"ULLONG_MAX", {Dtype::kUInt64, -1}},
  };
  for (const int bytes : {1, 2, 4, 8}) {
    const uint64_t highest = ~uint64_t{0} >> (64 - 8 * bytes);
    const Dtype dtype = promoted(*find_dtype(Kind::kSigned, bytes));
    constants[fmt::format("INT{}_MAX", 8 * bytes)] = integer_constant(dtype, highest / 2);
    constants[fmt::format("INT{}_MIN", 8 * bytes)] = integer_constant(dtype, ~(highest / 2));
    constants[fmt::format("UINT{}_MAX", 8 * bytes)] =
        integer_constant(promoted(*find_dtype(Kind::kUnsigned, bytes)), highest);
  }
  const std::pair<const char*, double> floats[] = {
      {"INFINITY", HUGE_VAL}, {"HUGE_VALF", HUGE_VAL},      {"CUDART_INF_F", HUGE_VAL},
      {"NAN", NAN},           {"CUDART_NAN_F", NAN},        {"CUDART_PI_F", kPi},
      {"FLT_MIN", FLT_MIN},   {"FLT_EPSILON", FLT_EPSILON}, {"FLT_MAX", FLT_MAX}};
  const std::pair<const char*, double> doubles[] = {{"HUGE_VAL", HUGE_VAL},
                                                    {"CUDART_INF", HUGE_VAL},
                                                    {"CUDART_NAN", NAN},
                                                    {"CUDART_PI", kPi},
                                                    {"DBL_MIN", DBL_MIN},
                                                    {"DBL_EPSILON", DBL_EPSILON},
                                                    {"DBL_MAX", DBL_MAX},
                                                    {"M_PI", kPi},
                                                    {"M_PI_2", kPi / 2},
                                                    {"M_PI_4", kPi / 4},
                                                    {"M_1_PI", 0.318309886183790671538},
                                                    {"M_2_PI", 0.636619772367581343076},
                                                    {"M_2_SQRTPI", 1.12837916709551257390},
                                                    {"M_E", 2.71828182845904523536},
                                                    {"M_LN2", kLn2},
                                                    {"M_LN10", kLn10},
                                                    {"M_LOG2E", 1.44269504088896340736},
                                                    {"M_LOG10E", 0.434294481903251827651},
                                                    {"M_SQRT2", std::sqrt(2.0)},
                                                    {"M_SQRT1_2", std::sqrt(0.5)}};
  for (const auto& [name, value] : floats) constants[name] = real_constant(Dtype::kFloat32, value);
  for (const auto& [name, value] : doubles) constants[name] = real_constant(Dtype::kFloat64, value);
  return constants;
}

}  // namespace

const std::map<std::string_view, Dtype>& builtin_types() {
  static const std::map<std::string_view, Dtype> kTypes = {
      {"float16", Dtype::kFloat16}, {"half", Dtype::kFloat16},     {"__half", Dtype::kFloat16},
      {"int8_t", Dtype::kInt8},     {"int16_t", Dtype::kInt16},    {"int32_t", Dtype::kInt32},
      {"int64_t", Dtype::kInt64},   {"uint8_t", Dtype::kUInt8},    {"uint16_t", Dtype::kUInt16},
      {"uint32_t", Dtype::kUInt32}, {"uint64_t", Dtype::kUInt64},  {"size_t", Dtype::kUInt64},
      {"ssize_t", Dtype::kInt64},   {"ptrdiff_t", Dtype::kInt64},  {"uint", Dtype::kUInt32},
      {"intptr_t", Dtype::kInt64},  {"uintptr_t", Dtype::kUInt64}, {"IndexT", Dtype::kInt64},
      {"ushort", Dtype::kUInt16},   {"ulong", Dtype::kUInt64},
  };
  return kTypes;
}

std::optional<Constant> builtin_constant(std::string_view name) {
  static const auto kConstants = make_constants();
  const auto found = kConstants.find(name);
  return found == kConstants.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace clarray::dialect
