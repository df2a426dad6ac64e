// Elementwise ops, with NumPy's broadcasting and promotion. ufunc_table.inc lists them.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "clarray/array.h"

namespace clarray {

struct UfuncOptions {
  std::optional<Array> out;
  std::optional<Dtype> dtype;  // of the result, instead of the promoted one
  Casting casting = Casting::kSameKind;
};

struct Ufunc {
  // How the operands' dtypes choose the one to compute in, and the result's.
  enum Rule : uint8_t {
    kSame,        // both are the promoted dtype
    kDivision,    // the same, but integers divide in the default float
    kPredicate,   // the promoted dtype, with a bool result
    kComparison,  // a predicate that is exact for any two integers
    kLogical,     // both are bool
  };

  static constexpr std::string_view kNext = "next";
  static constexpr std::string_view kRefuse = "refuse";

  Array apply(std::vector<Operand> operands, const UfuncOptions& options = {}) const;

  template <typename... Operands>
  Array operator()(const Operands&... operands) const {
    return apply({Operand(operands)...});
  }

  std::string_view name;
  int arity;
  Rule rule;
  std::string_view bool_code, integer_code, float_code, helper_file;
};

#define CLARRAY_UFUNC(name, ...) extern const Ufunc name;
#include "clarray/ufunc_table.inc"
#undef CLARRAY_UFUNC

const std::vector<const Ufunc*>& all_ufuncs();

// `a` where `condition` is not zero, and `b` elsewhere.
Array where(const Operand& condition, const Operand& a, const Operand& b);

// Either bound may be absent.
Array clip(const Array& array, std::optional<Operand> low, std::optional<Operand> high,
           const UfuncOptions& options = {});

#define CLARRAY_OPERATOR(symbol, ufunc) \
  inline Array operator symbol(const Operand& a, const Operand& b) { return ufunc(a, b); }
#define CLARRAY_ASSIGNING_OPERATOR(symbol, ufunc)                     \
  CLARRAY_OPERATOR(symbol, ufunc)                                     \
  inline Array operator symbol##=(const Array& a, const Operand& b) { \
    return (ufunc).apply({a, b}, {a});                                \
  }
CLARRAY_ASSIGNING_OPERATOR(+, add)
CLARRAY_ASSIGNING_OPERATOR(-, subtract)
CLARRAY_ASSIGNING_OPERATOR(*, multiply)
CLARRAY_ASSIGNING_OPERATOR(/, divide)
CLARRAY_ASSIGNING_OPERATOR(%, remainder)
CLARRAY_ASSIGNING_OPERATOR(&, bitwise_and)
CLARRAY_ASSIGNING_OPERATOR(|, bitwise_or)
CLARRAY_ASSIGNING_OPERATOR(^, bitwise_xor)
CLARRAY_OPERATOR(==, equal)
CLARRAY_OPERATOR(!=, not_equal)
CLARRAY_OPERATOR(<, less)
CLARRAY_OPERATOR(<=, less_equal)
CLARRAY_OPERATOR(>, greater)
CLARRAY_OPERATOR(>=, greater_equal)
#undef CLARRAY_ASSIGNING_OPERATOR
#undef CLARRAY_OPERATOR

inline Array operator-(const Array& a) { return negative(a); }
inline Array operator~(const Array& a) { return invert(a); }

}  // namespace clarray
