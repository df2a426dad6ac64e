// Window functions, each of which is one kernel.
#include <cmath>

#include "clarray/promotion.h"
#include "clarray/signals.h"
#include "ops/ufunc_code.h"
#include "runtime/fail.h"

namespace clarray {
namespace {

using ops::Passing;

// `code` is the height at `x`, which goes evenly from -1 to 1. In it, F calls `function`.
Array window(std::string_view op, const Ufunc& function, std::string_view code, double count,
             double beta = 0) {
  if (!(count < 0x1p62)) fail<ValueError>("{}: cannot have {} points", op, count);
  const Dtype dtype = default_float();
  const engine::BodyPtr& body = ops::builtin_body(ops::typed_name(op, dtype), [&] {
    ops::Recipe recipe = ops::ufunc_function(function, *function.loop_in(dtype));
    recipe.body.source +=
        "void NAME(T last, T beta, T* y, const clarray_site* site) {\n"
        "  const T x = (2 * (T)site->index - last) / (last != 0 ? last : 1);\n"
        "  *y = HEIGHT;\n"
        "}";
    recipe.body.parameters = {
        {dtype, Passing::kInput}, {dtype, Passing::kInput}, {dtype, Passing::kOutput}};
    recipe.body.uses_index = true;
    recipe.macros.insert(recipe.macros.end(),
                         {{"HEIGHT", std::string(code)},
                          {"F(x)", "LOCAL(apply)(x, site)"},
                          {"ANGLE", dtype == Dtype::kFloat64 ? "(M_PI * x)" : "(M_PI_F * x)"},
                          {"PERCENT(n)", "((T)n / 100)"}});
    return recipe;
  });
  Array result({static_cast<int64_t>(std::ceil(std::max(count, 0.0)))}, dtype);
  engine::submit(op, {body, result.shape(), {count - 1, beta, result}});
  return result;
}

}  // namespace

Array bartlett(double count) { return window("bartlett", absolute, "1 - F(x)", count); }

Array blackman(double count) {
  return window("blackman", cos, "PERCENT(42) + F(ANGLE) / 2 + PERCENT(8) * F(2 * ANGLE)", count);
}

Array hamming(double count) {
  return window("hamming", cos, "PERCENT(54) + PERCENT(46) * F(ANGLE)", count);
}

Array hanning(double count) { return window("hanning", cos, "(1 + F(ANGLE)) / 2", count); }

Array kaiser(double count, double beta) {
  return window("kaiser", i0, "F(beta * sqrt(fabs((1 - x) * (1 + x)))) / F(beta)", count, beta);
}

}  // namespace clarray
