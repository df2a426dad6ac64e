#include "clarray/dtype.h"

#include <algorithm>
#include <utility>

namespace clarray {

Dtype float_holding(Dtype dtype) {
  if (is_inexact(dtype)) return dtype;
  return *find_dtype(Kind::kFloat, std::min(2 * itemsize(dtype), 8));
}

Dtype complex_holding(Dtype dtype) {
  const bool is_wide = real_dtype(float_holding(dtype)) == Dtype::kFloat64;
  return is_wide ? Dtype::kComplex128 : Dtype::kComplex64;
}

Dtype promote_types(Dtype a, Dtype b) {
  if (kind_of(a) == kind_of(b)) return itemsize(a) >= itemsize(b) ? a : b;
  if (kind_of(a) > kind_of(b)) std::swap(a, b);
  if (a == Dtype::kBool) return b;
  if (is_complex(b)) return std::max(complex_holding(a), b);
  if (is_float(b)) return std::max(float_holding(a), b);
  const int bytes = std::max(2 * itemsize(a), itemsize(b));  // a is unsigned and b is signed
  return find_dtype(Kind::kSigned, bytes).value_or(Dtype::kFloat64);
}

bool can_cast(Dtype from, Dtype to, Casting casting) {
  switch (casting) {
    case Casting::kNo:
      return from == to;
    case Casting::kSafe:
      return promote_types(from, to) == to;
    case Casting::kSameKind:
      return kind_of(from) <= kind_of(to);
    case Casting::kUnsafe:
      break;
  }
  return true;
}

}  // namespace clarray
