#include "dialect/library.h"

#include <fmt/core.h>

#include <unordered_map>

#include "dialect/syntax/diagnostics.h"

namespace clarray::dialect {
namespace {

// Each file, and the names that call for it. A file that uses another's names gets it likewise.
constexpr std::pair<std::string_view, std::string_view> kFiles[] = {
    {"grid",
     "dim3 threadIdx blockIdx blockDim gridDim warpSize __syncthreads_count __syncthreads_or "
     "__syncthreads_and"},
    {"intrinsics",
     "__ldg __ldca __ldcs __ldcg __ldcv __threadfence_block __threadfence_system __trap "
     "__builtin_expect __builtin_assume __ffs __ffsll __mul24 __umul24 __sad __usad umin umax "
     "llmin llmax __brev __brevll __byte_perm __double2hiint __double2loint __hiloint2double "
     "sincospi sincospif atomicInc atomicDec memcpy memset"},
    {"half",
     "__hneg __habs hsqrt hrsqrt hrcp hexp hexp2 hlog hlog2 hsin hcos hfloor hceil htrunc hrint "
     "__hadd __hsub __hmul __hdiv __hmax __hmin __heq __hne __hlt __hle __hgt __hge __hfma "
     "__hisnan __hisinf __int2half_rn __uint2half_rn __half_as_ushort __half_as_short "
     "__short_as_half __half2 half2 make_half2 __halves2half2 __half2half2 __floats2half2_rn "
     "__float2half2_rn __float22half2_rn"},
    {"standard",
     "enable_if enable_if_t conditional conditional_t remove_const remove_const_t is_same "
     "is_same_v numeric_limits is_arithmetic is_arithmetic_v is_integral is_integral_v "
     "is_floating_point is_floating_point_v is_signed is_signed_v is_unsigned is_unsigned_v swap "
     "clamp"},
    {"bessel",
     "j0 j1 jn y0 y1 yn j0f j1f jnf y0f y1f ynf cyl_bessel_i0 cyl_bessel_i1 cyl_bessel_i0f "
     "cyl_bessel_i1f"},
    {"complex", "complex polar"},
    {"cu_complex",
     "cuComplex cuFloatComplex cuDoubleComplex make_cuComplex make_cuFloatComplex "
     "make_cuDoubleComplex"}};

constexpr std::pair<std::string_view, std::string_view> kVectorElements[] = {
    {"char", "int8_t"},        {"uchar", "uint8_t"},  {"short", "int16_t"},
    {"ushort", "uint16_t"},    {"int", "int32_t"},    {"uint", "uint32_t"},
    {"long", "int64_t"},       {"ulong", "uint64_t"}, {"longlong", "int64_t"},
    {"ulonglong", "uint64_t"}, {"float", "float"},    {"double", "double"}};

std::optional<LibraryPart> vector_part(std::string_view name) {
  constexpr std::string_view kMaker = "make_";
  if (name.back() < '1' || name.back() > '4') return std::nullopt;
  if (starts_with(name, kMaker)) name.remove_prefix(kMaker.size());
  for (const auto& [prefix, type] : kVectorElements) {
    if (name.substr(0, name.size() - 1) != prefix) continue;
    return LibraryPart{
        std::string(name), "vector", false,
        fmt::format("#define NAME {}\n#define T {}\n#define COUNT {}\n", name, type, name.back())};
  }
  return std::nullopt;
}

}  // namespace

std::optional<LibraryPart> library_part(std::string_view name) {
  static const auto kFileOf = [] {
    std::unordered_map<std::string_view, std::string_view> files;
    for (const auto& [file, names] : kFiles) {
      for (const std::string_view word : word_set(names)) files[word] = file;
    }
    return files;
  }();
  const auto found = kFileOf.find(name);
  if (found == kFileOf.end()) return vector_part(name);
  return LibraryPart{std::string(found->second), found->second, found->second == "bessel"};
}

}  // namespace clarray::dialect
