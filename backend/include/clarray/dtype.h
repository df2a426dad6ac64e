// Element types and NumPy 2's rules for combining them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>

namespace clarray {

enum class Dtype : uint8_t {
  kBool,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kUInt8,
  kUInt16,
  kUInt32,
  kUInt64,
  kFloat16,
  kFloat32,
  kFloat64,
  kComplex64,
  kComplex128,
};

// In the order in which `same_kind` casts may go.
enum class Kind : uint8_t { kBool, kUnsigned, kSigned, kFloat, kComplex };

struct DtypeInfo {
  Dtype dtype;
  std::string_view name;
  Kind kind;
  int itemsize;
};

inline constexpr std::array<DtypeInfo, 14> kDtypes = {{
    {Dtype::kBool, "bool", Kind::kBool, 1},
    {Dtype::kInt8, "int8", Kind::kSigned, 1},
    {Dtype::kInt16, "int16", Kind::kSigned, 2},
    {Dtype::kInt32, "int32", Kind::kSigned, 4},
    {Dtype::kInt64, "int64", Kind::kSigned, 8},
    {Dtype::kUInt8, "uint8", Kind::kUnsigned, 1},
    {Dtype::kUInt16, "uint16", Kind::kUnsigned, 2},
    {Dtype::kUInt32, "uint32", Kind::kUnsigned, 4},
    {Dtype::kUInt64, "uint64", Kind::kUnsigned, 8},
    {Dtype::kFloat16, "float16", Kind::kFloat, 2},
    {Dtype::kFloat32, "float32", Kind::kFloat, 4},
    {Dtype::kFloat64, "float64", Kind::kFloat, 8},
    {Dtype::kComplex64, "complex64", Kind::kComplex, 8},
    {Dtype::kComplex128, "complex128", Kind::kComplex, 16},
}};

constexpr size_t ordinal(Dtype dtype) { return static_cast<size_t>(dtype); }
constexpr std::string_view name_of(Dtype dtype) { return kDtypes[ordinal(dtype)].name; }
constexpr Kind kind_of(Dtype dtype) { return kDtypes[ordinal(dtype)].kind; }
constexpr int itemsize(Dtype dtype) { return kDtypes[ordinal(dtype)].itemsize; }
constexpr bool is_float(Dtype dtype) { return kind_of(dtype) == Kind::kFloat; }
constexpr bool is_complex(Dtype dtype) { return kind_of(dtype) == Kind::kComplex; }
constexpr bool is_inexact(Dtype dtype) { return kind_of(dtype) >= Kind::kFloat; }
constexpr bool is_integer(Dtype dtype) {
  return kind_of(dtype) == Kind::kSigned || kind_of(dtype) == Kind::kUnsigned;
}

constexpr std::optional<Dtype> find_dtype(Kind kind, size_t bytes) {
  for (const DtypeInfo& info : kDtypes) {
    if (info.kind == kind && static_cast<size_t>(info.itemsize) == bytes) return info.dtype;
  }
  return std::nullopt;
}

constexpr std::optional<Dtype> find_dtype(std::string_view name) {
  for (const DtypeInfo& info : kDtypes) {
    if (info.name == name) return info.dtype;
  }
  return std::nullopt;
}

// The dtype of a complex number's parts. Any other dtype is its own.
constexpr Dtype real_dtype(Dtype dtype) {
  return is_complex(dtype) ? *find_dtype(Kind::kFloat, itemsize(dtype) / 2) : dtype;
}

// The unsigned dtype of the same size, if there is one, for moving elements without looking at
// them.
constexpr Dtype bits_dtype(Dtype dtype) {
  return find_dtype(Kind::kUnsigned, itemsize(dtype)).value_or(dtype);
}

// Recognises std::complex, whose header is slow to compile.
template <typename T, typename = void>
inline constexpr bool kIsComplex = false;
template <typename T>
inline constexpr bool kIsComplex<T, std::void_t<decltype(T().imag())>> = true;
template <typename T>
inline constexpr bool kIsNumber = std::is_arithmetic_v<T> || kIsComplex<T>;

template <typename T>
constexpr Dtype dtype_of() {
  constexpr Kind kKind = std::is_same_v<T, bool>       ? Kind::kBool
                         : kIsComplex<T>               ? Kind::kComplex
                         : std::is_floating_point_v<T> ? Kind::kFloat
                         : std::is_signed_v<T>         ? Kind::kSigned
                                                       : Kind::kUnsigned;
  static_assert(kIsNumber<T> && find_dtype(kKind, sizeof(T)), "no such dtype");
  return *find_dtype(kKind, sizeof(T));
}

enum class Casting : uint8_t { kNo, kSafe, kSameKind, kUnsafe };

Dtype promote_types(Dtype a, Dtype b);
bool can_cast(Dtype from, Dtype to, Casting casting);

// The narrowest float that NumPy considers safe for `dtype`: int8 gives float16.
Dtype float_holding(Dtype dtype);

// Likewise the narrowest complex dtype.
Dtype complex_holding(Dtype dtype);

}  // namespace clarray
