// The types of the dialect, and expressions that have been typed and written in OpenCL C.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "clarray/dtype.h"
#include "dialect/syntax/constant.h"

namespace clarray::dialect {

// Where an object lives. C++ has one kind of pointer and OpenCL C has one for each of these, so a
// pointer takes its space from its first value.
enum class Space : uint8_t {
  kPrivate,
  kConstant,  // an array in the preamble
  kRaw,       // an element of a raw array, reached through a checked `user_pointer`
};

struct Type {
  enum Form : uint8_t { kVoid, kScalar, kPointer, kArray, kRawArray, kIndexer };

  // These three describe the scalar itself, or the scalars that are pointed at or held.
  Form form = kVoid;
  Dtype dtype = Dtype::kInt32;
  bool is_const = false;
  Space space = Space::kPrivate;  // of a pointer or an array

  bool c_contiguous = true;      // of a raw array
  int ndim = 0;                  // of a raw array
  std::vector<int64_t> extents;  // of an array; 0 for one that its initializer will give

  bool is_scalar() const { return form == kScalar; }
  bool is_pointer() const { return form == kPointer; }
  bool is_raw_pointer() const { return is_pointer() && space == Space::kRaw; }
  bool is_integral() const { return is_scalar() && !is_float(dtype); }
};

inline Type scalar_type(Dtype dtype, bool is_const = false) {
  return {Type::kScalar, dtype, is_const};
}

// The type of a value that is copied: an array gives a pointer, and a scalar loses its const.
Type decayed(Type type);

// How many scalars a scalar or an array holds.
int64_t element_count(const Type& type);

// The type as C++ writes it.
std::string describe(const Type& type);

// Equal for two types just when they are the same, spaces included.
std::string signature(const Type& type);

struct Value {
  Type type;
  // A primary, postfix or cast expression. For a place in a raw array, it is the pointer to it.
  std::string code;
  std::optional<Constant> constant;
  std::optional<Space> place;  // where it lives, if it can be assigned or pointed at
  bool is_repeatable = false;  // evaluating `code` again is free and names the same thing
  // An int64, or an array of them, whose magnitude fits in `clarray_index`.
  bool fits_index = false;
  // If not zero, `code` is a binary operation of this precedence inside parentheses.
  uint8_t precedence = 0;
  uint64_t output_bit = 0;  // the OutputFlow bit of an output parameter
};

inline Value scalar_value(Dtype dtype, std::string code) {
  return {scalar_type(dtype), std::move(code)};
}

// An int64 made from an expression of type `clarray_index`.
Value index_value(std::string_view code);

// A private variable, or an array, that `code` names.
Value variable(Type type, std::string code);

}  // namespace clarray::dialect
