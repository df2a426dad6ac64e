// C++'s arithmetic: its conversions, its literals, and values that are known at translation.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "clarray/dtype.h"
#include "dialect/syntax/diagnostics.h"

namespace clarray::dialect {

// The type in which an operand takes part in arithmetic: small integers give int, and float16
// gives float.
Dtype promoted(Dtype dtype);

// The usual arithmetic conversions.
Dtype common_dtype(Dtype a, Dtype b);

inline bool is_comparison(std::string_view op) { return is_among(op, "< > <= >= == !="); }
inline bool is_shift(std::string_view op) { return op == "<<" || op == ">>"; }

struct Constant {
  Dtype dtype;
  int64_t integer = 0;  // a uint64 is held as its bits
  double real = 0;

  bool is_zero() const { return integer == 0 && real == 0; }
};

// These wrap or round the value to `dtype`.
Constant integer_constant(Dtype dtype, uint64_t bits);
Constant real_constant(Dtype dtype, double value);

// The value of a number or a character literal.
Constant read_literal(std::string_view text, Location where);

// Empty for a float that the integer type cannot hold.
std::optional<Constant> converted(const Constant& value, Dtype dtype);

// Applies `+`, `-`, `~` or `!` to a promoted operand.
Constant fold(std::string_view op, const Constant& operand);

// Applies an arithmetic, bitwise or comparison operator to operands of their common type; a shift
// count may have another. The cases that C++ leaves undefined go as in kernels/dialect/integer.cl.
Constant fold(std::string_view op, const Constant& left, const Constant& right);

}  // namespace clarray::dialect
