#include "clarray/scan.h"

#include "clarray/manipulation.h"
#include "clarray/views.h"
#include "ops/casting.h"
#include "ops/reduction.h"
#include "ops/scanner.h"
#include "runtime/fail.h"

namespace clarray {
namespace {

enum class Fold : uint8_t { kSum, kProduct };

std::string_view name_of(Fold fold) { return fold == Fold::kSum ? "cumsum" : "cumprod"; }

bool is_scaled(Fold fold, Dtype dtype) { return fold == Fold::kProduct && is_float(dtype); }

struct Totals {
  std::string type;
  std::string_view identity, combine;
};

// A sum starts from -0.0, which alone changes no float.
Totals totals_for(Fold fold, Dtype dtype) {
  const bool adds = fold == Fold::kSum;
  if (dtype == Dtype::kBool) return {"U", adds ? "0" : "1", adds ? "(a) | (b)" : "(a) & (b)"};
  if (is_integer(dtype)) return {"U", adds ? "0" : "1", adds ? "(a) + (b)" : "(a) * (b)"};
  if (adds) return {"T", "-0.0f", "(a) + (b)"};
  if (is_complex(dtype)) return {"T", "1, 0", "COMPLEX(multiply)(a, b)"};
  return {dialect::vector_type(ops::widened(dtype), 2), "0.5f, 1", "LOCAL(multiply)(a, b)"};
}

ops::Recipe recipe_for(Fold fold, Dtype input, Dtype dtype) {
  const Totals totals = totals_for(fold, dtype);
  const bool scaled = is_scaled(fold, dtype);
  const std::string term = dialect::cast(dialect::load(input, "input", "i"), input, dtype);
  return {ops::widened(dtype),
          {},
          {{"ACC", totals.type},
           {"IDENTITY", fmt::format("((ACC)({}))", totals.identity)},
           {"COMBINE(a, b)", fmt::format("({})", totals.combine)},
           {"TERM(i)", fmt::format("{}({})", scaled ? "LOCAL(split)" : "(ACC)", term)},
           {"EMIT(i, total)",
            dialect::store(dtype, "output", "i", scaled ? "LOCAL(join)(total)" : "(T)(total)")},
           {"IS_COMPENSATED", ops::flag(fold == Fold::kSum && is_inexact(dtype))},
           {"IS_SCALED", ops::flag(scaled)}}};
}

// Both arrays are contiguous.
void scan_rows(Fold fold, const Array& input, const ops::Rows& rows, const Array& output) {
  const Dtype dtype = output.dtype();
  const ops::Terms terms{
      fmt::format("{}_{}_{}", name_of(fold), name_of(input.dtype()), name_of(dtype)), input.dtype(),
      dtype, std::max(itemsize(dtype), 4) * (is_scaled(fold, dtype) ? 2 : 1),
      [&] { return recipe_for(fold, input.dtype(), dtype); }};
  const Array no_source({0}, dtype, input.device());
  ops::with_team(input.device(), terms.name, [&](ops::Team team) {
    ops::Scanner(name_of(fold), terms, input, no_source, rows, team).emit(output);
  });
}

Array scan(Fold fold, const Array& given, const ScanOptions& options) {
  const std::string_view op = name_of(fold);
  Array array = options.axis && given.ndim() > 0 ? given : reshape(given, {-1});
  const int axis = normalize_axis(options.axis.value_or(0), array.ndim());
  const Dtype dtype = ops::total_dtype(array, options.dtype, options.out);
  ops::check_keeps_parts(op, array.dtype(), dtype);
  const Dims shape = array.shape();
  const Array result = options.out ? *options.out : Array(shape, dtype, array.device());
  if (result.shape() != shape) refuse_output(op, shape, result);
  if (result.size() == 0) return result;

  ops::Rows rows{shape.slice(0, axis).product(), shape[axis],
                 shape.slice(axis + 1, shape.size()).product()};
  Array target = result;
  if (ops::is_better_transposed(rows, array.device())) {
    array = moveaxis(array, {axis}, {-1});
    target = moveaxis(result, {axis}, {-1});
    rows = {rows.outer * rows.inner, rows.length, 1};
  }
  if (array.dtype() == Dtype::kFloat64 && !devices()[array.device()].fp64) {
    array = engine::copy_as(array, dtype);
  }
  const bool is_direct =
      target.dtype() == dtype && target.is_c_contiguous() && !may_overlap(array, target);
  const Array output = is_direct ? target : Array(target.shape(), dtype, array.device());
  scan_rows(fold, engine::contiguous(array), rows, output);
  if (!is_direct) engine::copy(op, target, output);
  return result;
}

}  // namespace

Array cumsum(const Array& array, const ScanOptions& options) {
  return scan(Fold::kSum, array, options);
}

Array cumprod(const Array& array, const ScanOptions& options) {
  return scan(Fold::kProduct, array, options);
}

}  // namespace clarray
