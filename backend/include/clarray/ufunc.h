// Elementwise ops, with NumPy's broadcasting and promotion. ufunc_table.inc lists them.
#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "clarray/array.h"

namespace clarray {

struct UfuncOptions {
  std::optional<Array> out;
  std::optional<Dtype> dtype;  // of the result, instead of the promoted one
  Casting casting = Casting::kSameKind;
  std::optional<Array>
      where;  // of bools; elsewhere `out` keeps its values, and a new array is zero
  std::optional<Array> second_out;
};

// The dtypes to which a ufunc casts its operands, and those of its results.
struct UfuncLoop {
  std::array<Dtype, 3> inputs;
  std::array<Dtype, 2> outputs;
};

struct Ufunc {
  // How the operands' dtypes choose the one to compute in, and the result's.
  enum Rule : uint8_t {
    kSame,        // both are the promoted dtype
    kSpecial,     // the same, but at least float32
    kDivision,    // the same, but integers divide in the default float
    kWide,        // the same, but at least the default float
    kScaling,     // both follow the first operand, and the second is an integer
    kPair,        // as kSame, with a second result
    kSplit,       // as kSame, with a second result of int32
    kMagnitude,   // the promoted dtype, with a real result
    kCount,       // the promoted dtype, with a uint8 result
    kPredicate,   // the promoted dtype, with a bool result
    kComparison,  // a predicate that is exact for any two integers
    kLogical,     // both are bool
  };

  // The operand that leaves the other as it is. Those from kLowest on depend on the dtype, and are
  // not what NumPy calls an identity: they are never the result of an empty reduction.
  enum class Neutral : uint8_t {
    kNone,
    kZero,
    kOne,
    kAllBits,
    kMinusInfinity,
    kLowest,
    kHighest,
    kNanOrLowest,
    kNanOrHighest,
  };

  static constexpr std::string_view kNext = "next";
  static constexpr std::string_view kRefuse = "refuse";

  // The first is for a ufunc with one result, and the second for one with two.
  Array apply(std::vector<Operand> operands, const UfuncOptions& options = {}) const;
  std::pair<Array, Array> apply_pair(std::vector<Operand> operands,
                                     const UfuncOptions& options = {}) const;

  template <typename... Operands>
  Array operator()(const Operands&... operands) const {
    return apply({Operand(operands)...});
  }

  int result_count() const { return rule == kPair || rule == kSplit ? 2 : 1; }
  bool is_reorderable() const { return neutral != Neutral::kNone; }
  bool has_identity() const { return is_reorderable() && neutral < Neutral::kLowest; }

  // The loop that computes in `dtype`, if there is one.
  std::optional<UfuncLoop> loop_in(Dtype dtype) const;

  // The loop that a call takes. Throws TypeError if there is none.
  UfuncLoop loop_for(const std::vector<Operand>& operands, const UfuncOptions& options = {}) const;

  std::string_view name, doc;
  int arity;
  Rule rule;
  std::string_view bool_code, integer_code, float_code, helper_file, complex_code;
  Neutral neutral = Neutral::kNone;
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
