#include "blas/core.h"

#include <fmt/core.h>

#include "clarray/manipulation.h"
#include "clarray/reduction.h"
#include "clarray/ufunc.h"
#include "dialect/spelling.h"
#include "engine/command.h"
#include "ops/builtin.h"
#include "ops/reduction.h"
#include "ops/refusal.h"
#include "runtime/arithmetic.h"
#include "runtime/kernel_files.h"

namespace clarray::blas {
namespace {

using dialect::Passing;
using fmt::format;

constexpr size_t kUsualNumbers = 80;

// The first chunk of all takes the bias. Otherwise the body only hands on the sum.
ops::Recipe recipe_for(const Product& product, const Tile& tile, const std::string& defines) {
  const Dtype sum = sum_dtype(product.dtype), result = ops::widened(product.dtype);
  dialect::Body body;
  body.parameters = {{product.a.array.dtype(), Passing::kRawInput},
                     {product.b.array.dtype(), Passing::kRawInput}};
  if (product.bias) body.parameters.push_back({result, Passing::kInput});
  std::string head;
  for (size_t n = 0; n < body.parameters.size(); ++n) {
    head += declare(body.parameters[n], format("p{}", n)) + ", ";
  }
  body.parameters.push_back({result, Passing::kOutput});
  body.source = format("void NAME({}T* y, const clarray_site* site) {{ *y = {}{}; }}\n", head,
                       dialect::cast("site->sum", sum, result),
                       product.bias ? " + (site->index < site->numbers[8] ? p2 : 0)" : "");

  std::string source = format(
      "#define SUM {}\n#define VECTOR {}\n#define LANES {}\n#define ROWS {}\n#define COLUMNS {}\n"
      "#define DEPTH {}\n#define ITEM_ROWS {}\n#define ITEM_COLUMNS {}\n#define SLICES {}\n"
      "#define MASK {}\n#define IS_SEGMENTED {:d}\n{}",
      dialect::value_type(sum), dialect::vector_type(sum, tile.lanes), tile.lanes, tile.rows,
      tile.columns, tile.depth, tile.item_rows, tile.item_columns, tile.slices(),
      dialect::vector_type(itemsize(sum) == 8 ? Dtype::kInt64 : Dtype::kInt32, tile.lanes),
      product.segment.has_value(), defines);
  const auto add = [&](const char* file) { source += runtime::kernel_file(file); };
  add("products/factors.cl");
  add("products/core.cl");
  if (tile.family == Family::kBlocks) add("products/gathers.cl");
  add(tile.family == Family::kTiles ? "products/tiles.cl" : "products/blocks.cl");
  body.core = std::make_shared<dialect::Core>(dialect::Core{source, sum, tile.group_size});
  return {result, body, {}};
}

// Writes the sums over the slab of terms that starts at `first`.
void run_slab(std::string_view op, const Product& product, const Choice& choice, int64_t first,
              const Array& out) {
  const auto& [tile, cut] = choice;
  const auto [matrices, rows, columns, all_terms] = product.sizes();
  const int64_t terms = std::min(cut.slab, all_terms - first),
                chunks = ceil_divide(terms, cut.chunk);
  const int64_t segment = product.segment.value_or(columns);
  // Partial results keep the output's axes only if they must, since it may have the most allowed.
  const Array c = chunks == 1
                      ? out
                      : Array(Dims{chunks} + (product.bias ? out.shape() : Dims{out.size()}),
                              ops::widened(product.dtype), out.device());
  const int64_t tiles =
      chunks * matrices * ceil_divide(rows, cut.tile_rows) * ceil_divide(columns, cut.tile_columns);

  engine::KernelCommand command{nullptr, c.shape(), {product.a.array, product.b.array}};
  if (product.bias) command.operands.emplace_back(*product.bias);
  command.operands.emplace_back(c);
  command.grid = {ceil_divide(tiles, tile.tiles_in_group()), wave_of(tile, out.device()), segment};
  engine::Geometry& geometry = command.geometry;
  geometry.numbers.reserve(kUsualNumbers);
  // As SIZES in kernels/products/core.cl reads them, and then the elements that take the bias.
  geometry.numbers = {cut.tile_rows, cut.tile_columns, cut.chunk, first, first + terms};
  geometry.add_divisor(segment);
  geometry.add(first == 0 ? out.size() : 0);
  geometry.reach = std::max(product.a.reach, product.b.reach);
  geometry.steps = static_cast<double>(tiles * cut.tile_rows * cut.tile_columns) *
                   static_cast<double>(std::min(terms, cut.chunk));
  const FactorReader a(product.a, 0, product.dtype, tile, geometry);
  const FactorReader b(product.b, 1, product.dtype, tile, geometry);
  command.body = ops::builtin_body(
      format("{}_{}_{}_{}_{:d}{:d}", tile.name(), name_of(product.dtype), a.name(), b.name(),
             product.bias.has_value(), product.segment.has_value()),
      [&] { return recipe_for(product, choice.tile, a.defines() + b.defines()); });
  ops::submit_on_trial(op, std::move(command));
  if (chunks == 1) return;
  sum(c, {Dims{0}, false, c.dtype(), product.bias ? out : reshape(out, {-1})});
}

}  // namespace

Sizes Product::sizes() const {
  return {a.stack.lengths.product(), a.lines.lengths.product(), b.lines.lengths.product(),
          a.terms.lengths.product()};
}

void run_core(std::string_view op, const Product& product, const Choice& choice) {
  const Array& out = product.out;
  const int64_t terms = product.sizes().terms, slab = choice.cut.slab;
  if (terms <= slab) return run_slab(op, product, choice, 0, out);

  const auto part = [&](int64_t first) {
    Array sums(out.shape(), ops::widened(product.dtype), out.device());
    run_slab(op, product, choice, first, sums);
    return sums;
  };
  const Array total = part(0);
  for (int64_t first = slab; first < terms; first += slab) total += part(first);
  engine::copy(op, out, total);
}

}  // namespace clarray::blas
