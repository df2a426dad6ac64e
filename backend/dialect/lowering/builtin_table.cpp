#include "dialect/lowering/builtin_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "dialect/spelling.h"

namespace clarray::dialect {
namespace {

using Table = std::map<std::string, Builtin, std::less<>>;

constexpr std::string_view kTypeCodes = "?bhilBHILefd";  // in the order of Dtype

struct Row {
  const char* name;
  const char* signature;
  const char* pattern;
  const char* integer_pattern = "";
};

// Functions that OpenCL C has under the same name.
constexpr const char* kUnary[] = {
    "acos",  "acosh",  "asin", "asinh", "atan",  "atanh", "cbrt", "ceil",   "cos",
    "cosh",  "cospi",  "erf",  "erfc",  "exp",   "exp10", "exp2", "expm1",  "fabs",
    "floor", "lgamma", "log",  "log10", "log1p", "log2",  "logb", "rint",   "round",
    "rsqrt", "sin",    "sinh", "sinpi", "sqrt",  "tan",   "tanh", "tgamma", "trunc"};
constexpr const char* kBinary[] = {"atan2", "fdim", "fmod", "hypot", "pow", "remainder"};

// Functions that kernels/dialect/ adds.
constexpr const char* kSpecial[] = {"erfcx", "erfcinv", "erfinv", "normcdf", "normcdfinv"};

// Other functions that have a form for float alone, whose name ends in 'f'.
constexpr Row kMath[] = {
    {"copysign", "HH>H", "copysign({0}, {1})"},
    {"fma", "TTT>T", "fma({0}, {1}, {2})"},
    {"fmax", "HH>H", "fmax({0}, {1})"},
    {"fmin", "HH>H", "fmin({0}, {1})"},
    {"frexp", "Tp>T", "frexp({0}, {1})"},
    {"ilogb", "T>i", "ilogb({0})"},
    {"ldexp", "Ti>T", "ldexp({0}, {1})"},
    {"llrint", "T>l", "convert_long_sat_rte({0})"},
    {"llround", "T>l", "convert_long_sat(round({0}))"},
    {"lrint", "T>l", "convert_long_sat_rte({0})"},
    {"lround", "T>l", "convert_long_sat(round({0}))"},
    {"modf", "TP>T", "modf({0}, {1})"},
    {"nearbyint", "T>T", "rint({0})"},
    {"nextafter", "TT>T", "nextafter({0}, {1})"},
    {"norm3d", "TTT>T", "hypot(hypot({0}, {1}), {2})"},
    {"norm4d", "TTTT>T", "hypot(hypot({0}, {1}), hypot({2}, {3}))"},
    {"rcbrt", "T>T", "(1 / cbrt({0}))"},
    {"remquo", "TTp>T", "remquo({0}, {1}, {2})"},
    {"rhypot", "TT>T", "(1 / hypot({0}, {1}))"},
    {"scalbn", "Ti>T", "ldexp({0}, {1})"},
    {"sincos", "TPP>v", "(void)(*{1} = sincos({0}, {2}))"},
};

constexpr Row kOthers[] = {
    {"abs", "N>N", "fabs({0})", "({T})abs({0})"},
    {"max", "NN>N", "fmax({0}, {1})", "max({0}, {1})"},
    {"min", "NN>N", "fmin({0}, {1})", "min({0}, {1})"},
    {"labs", "l>l", "(long)abs({0})"},
    {"llabs", "l>l", "(long)abs({0})"},
    {"isfinite", "T>?", "(isfinite({0}) != 0)"},
    {"isinf", "T>?", "(isinf({0}) != 0)"},
    {"isnan", "T>?", "(isnan({0}) != 0)"},
    {"signbit", "T>?", "(signbit({0}) != 0)"},
    {"fdividef", "ff>f", "({0} / {1})"},
    {"__fdividef", "ff>f", "({0} / {1})"},
    {"__saturatef", "f>f", "fmin(fmax({0}, 0.0f), 1.0f)"},
    {"__fmaf_rn", "fff>f", "fma({0}, {1}, {2})"},
    {"__fma_rn", "ddd>d", "fma({0}, {1}, {2})"},
    {"__frsqrt_rn", "f>f", "rsqrt({0})"},
    {"__float2half", "e>e", "{0}"},
    {"__double2half", "e>e", "{0}"},
    {"__float2half_rn", "e>e", "{0}"},
    {"__half2float", "e>f", "{0}"},
    {"__float_as_int", "f>i", "as_int({0})"},
    {"__float_as_uint", "f>I", "as_uint({0})"},
    {"__int_as_float", "i>f", "as_float({0})"},
    {"__uint_as_float", "I>f", "as_float({0})"},
    {"__double_as_longlong", "d>l", "as_long({0})"},
    {"__longlong_as_double", "l>d", "as_double({0})"},
    {"__clarray_half_bits", "e>I", "(uint)clarray_half_bits({0})"},
    {"__ushort_as_half", "I>e", "clarray_half_from_bits({0})"},
    {"__threadfence", ">v", "mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)"},
    // For kernels/dialect/library/grid.cuh
    {"__clarray_thread", "I>I", "(uint)get_local_id({0})"},
    {"__clarray_block", "I>I", "(uint)get_group_id({0})"},
    {"__clarray_threads", "I>I", "(uint)get_local_size({0})"},
    {"__clarray_blocks", "I>I", "(uint)get_num_groups({0})"},
    {"__clz", "I>i", "(int)clz({0})"},
    {"__clzll", "L>i", "(int)clz({0})"},
    {"__popc", "I>i", "(int)popcount({0})"},
    {"__popcll", "L>i", "(int)popcount({0})"},
    {"__mulhi", "ii>i", "mul_hi({0}, {1})"},
    {"__umulhi", "II>I", "mul_hi({0}, {1})"},
    {"__mul64hi", "ll>l", "mul_hi({0}, {1})"},
    {"__umul64hi", "LL>L", "mul_hi({0}, {1})"},
};

// __fadd_rn and its kin, without the `__f` or `__d` and the `_rn`.
constexpr Row kRoundedOperations[] = {
    {"add", "TT>T", "({0} + {1})"}, {"sub", "TT>T", "({0} - {1})"}, {"mul", "TT>T", "({0} * {1})"},
    {"div", "TT>T", "({0} / {1})"}, {"rcp", "T>T", "(1 / {0})"},    {"sqrt", "T>T", "sqrt({0})"},
};

Builtin for_one_type(Builtin builtin, char code) {
  const auto is_generic = [](char letter) { return letter == 'T' || letter == 'H'; };
  std::replace_if(builtin.signature.begin(), builtin.signature.end(), is_generic, code);
  return builtin;
}

// CUDA's fast forms, such as __expf, get the accurate function: OpenCL's `native_` ones promise
// no accuracy at all.
void add_math(Table& table, const std::string& name, const Builtin& builtin) {
  table[name] = builtin;
  table[name + 'f'] = table["__" + name + 'f'] = for_one_type(builtin, 'f');
}

// __float2int_rd and its kin.
void add_conversions(Table& table) {
  constexpr std::pair<const char*, char> kTypes[] = {{"half", 'e'}, {"float", 'f'}, {"double", 'd'},
                                                     {"int", 'i'},  {"uint", 'I'},  {"ll", 'l'},
                                                     {"ull", 'L'}};
  constexpr std::pair<const char*, const char*> kModes[] = {
      {"rn", "rte"}, {"rz", "rtz"}, {"ru", "rtp"}, {"rd", "rtn"}};
  for (const auto& [from_name, from] : kTypes) {
    for (const auto& [to_name, to] : kTypes) {
      const bool to_float = is_float(dtype_of_code(to));
      if (from == to || to == 'e' || (!to_float && !is_float(dtype_of_code(from)))) continue;
      const std::string target = to_float ? (to == 'd' ? "{T}" : "float")
                                          : fmt::format("{}_sat", value_type(dtype_of_code(to)));
      for (const auto& [cuda_mode, mode] : kModes) {
        table[fmt::format("__{}2{}_{}", from_name, to_name, cuda_mode)] = {
            {from, '>', to}, fmt::format("convert_{}_{}({{0}})", target, mode)};
      }
    }
  }
}

Table make_table() {
  Table table;
  for (const std::string name : kUnary) add_math(table, name, {"T>T", name + "({0})"});
  for (const std::string name : kBinary) add_math(table, name, {"TT>T", name + "({0}, {1})"});
  for (const char* name : kSpecial) add_math(table, name, {"T>T", "{f}({0})", "", name});
  for (const Row& row : kMath) add_math(table, row.name, {row.signature, row.pattern});
  for (const Row& row : kOthers)
    table[row.name] = {row.signature, row.pattern, row.integer_pattern};
  for (const Row& row : kRoundedOperations) {
    for (const char code : {'f', 'd'}) {
      table[fmt::format("__{}{}_rn", code, row.name)] =
          for_one_type({row.signature, row.pattern}, code);
    }
  }
  add_conversions(table);
  return table;
}

}  // namespace

const Builtin* find_builtin(std::string_view name) {
  static const Table kTable = make_table();
  const auto found = kTable.find(name);
  return found == kTable.end() ? nullptr : &found->second;
}

Dtype dtype_of_code(char code) { return kDtypes.at(kTypeCodes.find(code)).dtype; }

}  // namespace clarray::dialect
