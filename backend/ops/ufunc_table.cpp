#include "clarray/ufunc.h"

namespace clarray {
namespace {

constexpr std::string_view kNext = Ufunc::kNext;
constexpr std::string_view kRefuse = Ufunc::kRefuse;

using Neutral = Ufunc::Neutral;

}  // namespace

#define CLARRAY_UFUNC(name, doc, arity, rule, ...) \
  const Ufunc name{#name, doc, arity, Ufunc::rule, __VA_ARGS__};
#include "clarray/ufunc_table.inc"
#undef CLARRAY_UFUNC

const std::vector<const Ufunc*>& all_ufuncs() {
  static const std::vector<const Ufunc*> kAll = {
#define CLARRAY_UFUNC(name, ...) &(name),
#include "clarray/ufunc_table.inc"
#undef CLARRAY_UFUNC
  };
  return kAll;
}

}  // namespace clarray
