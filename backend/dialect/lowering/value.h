// Expressions that have been typed and written in OpenCL C.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "dialect/lowering/type.h"
#include "dialect/syntax/constant.h"

namespace clarray::dialect {

struct Value {
  bool is_far() const { return place && dialect::is_far(*place); }
  Type decayed() const { return dialect::decayed(type, place.value_or(Space::kPrivate)); }

  Type type;
  // A primary, postfix or cast expression. For a place in far memory, it is the pointer to it.
  std::string code;
  std::optional<Constant> constant;
  std::optional<Space> place;  // where it lives, if it can be assigned or pointed at
  bool is_repeatable = false;  // evaluating `code` again is free and names the same thing
  bool is_in_bounds = false;   // a place in far memory that needs no check
  // An int64, or an array of them, whose magnitude fits in `clarray_index`.
  bool fits_index = false;
  bool stands_for_place = false;       // a copy, where C++ would give the object itself
  std::optional<Space> watched_space;  // of the old value that a float atomicAdd gives
  // If not zero, `code` is a binary operation of this precedence inside parentheses.
  uint8_t precedence = 0;
  uint64_t output_bit = 0;   // the OutputFlow bit of an output parameter
  std::vector<Value> items;  // of a list; of an indexer, the index and then the shape
};

inline Value scalar_value(Dtype dtype, std::string code) {
  return {scalar_type(dtype), std::move(code)};
}

constexpr std::string_view kNoCode = "(void)0";
inline Value nothing() { return {{}, std::string(kNoCode)}; }

// An int64 made from an expression of type `clarray_index`.
inline Value index_value(std::string_view code) {
  Value value = scalar_value(Dtype::kInt64, std::string("(long)").append(code));
  value.fits_index = true;
  return value;
}

// A variable that `code` names.
inline Value variable(Type type, std::string code, Space space = Space::kPrivate) {
  Value value{std::move(type), std::move(code)};
  if (value.type.is_object()) value.place = space;
  value.is_repeatable = true;
  return value;
}

}  // namespace clarray::dialect
