#include "blas/core.h"

#include <fmt/core.h>

#include <set>
#include <tuple>

#include "blas/refusal.h"
#include "clarray/fusion.h"
#include "clarray/manipulation.h"
#include "clarray/reduction.h"
#include "dialect/spelling.h"
#include "engine/command.h"
#include "engine/plan.h"
#include "ops/builtin.h"
#include "ops/reduction.h"
#include "runtime/kernel_files.h"
#include "runtime/per_device.h"
#include "runtime/status.h"

namespace clarray::blas {
namespace {

using dialect::Passing;
using engine::ceil_divide;
using fmt::format;

std::string core_source(const Loader& loader, const Tile& tile, Dtype sum) {
  std::string source = format(
      "#define SUM {}\n#define VECTOR {}\n#define LANES {}\n#define ROWS {}\n#define COLUMNS {}\n"
      "#define DEPTH {}\n#define ITEM_ROWS {}\n#define ITEM_COLUMNS {}\n#define SLICES {}\n",
      dialect::value_type(sum), vector_type(sum, tile.lanes), tile.lanes, tile.rows, tile.columns,
      tile.depth, tile.item_rows, tile.item_columns, tile.slices());
  const char* file = tile.family == Family::kTiles ? "products/tiles.cl" : "products/blocks.cl";
  return source.append(loader.source())
      .append(runtime::kernel_file("products/core.cl"))
      .append(runtime::kernel_file(file));
}

// The body only hands on the sum.
ops::Recipe recipe_for(const Loader& loader, const Tile& tile, Dtype dtype) {
  const Dtype sum = sum_dtype(dtype), result = ops::widened(dtype);
  dialect::Body body;
  body.parameters = {{loader.a.dtype(), Passing::kRawInput},
                     {loader.b.dtype(), Passing::kRawInput}};
  body.parameters.insert(body.parameters.end(), 3, {Dtype::kInt64, Passing::kUniform});
  std::string head;
  for (size_t n = 0; n < body.parameters.size(); ++n) {
    head += declare(body.parameters[n], format("p{}", n)) + ", ";
  }
  body.parameters.push_back({result, Passing::kOutput});
  body.source = format("void NAME({}T* y, const clarray_site* site) {{ *y = {}; }}\n", head,
                       dialect::cast("site->sum", sum, result));
  body.core = std::make_shared<dialect::Core>(
      dialect::Core{core_source(loader, tile, sum), sum, tile.group_size});
  return {result, body, {}};
}

// The kernels that a device is known to run.
class Proven {
 public:
  // A body's kernel also depends on the result's dtype, and on whether its rows are whole vectors.
  using Key = std::tuple<const dialect::Body*, Dtype, bool>;

  explicit Proven(int /*device*/) {}

  bool has(const Key& key) {
    const std::lock_guard lock(mutex_);
    return keys_.count(key) > 0;
  }
  void add(const Key& key) {
    const std::lock_guard lock(mutex_);
    keys_.insert(key);
  }

 private:
  std::mutex mutex_;
  std::set<Key> keys_;
};

// A kernel's first launch is awaited, so that another tile can take over if it is refused.
void submit(std::string_view op, engine::KernelCommand command, const Array& result) {
  Proven& proven = runtime::per_device<Proven>(result.device());
  const Proven::Key key{command.body.get(), result.dtype(),
                        result.shape().back() % engine::kCoreVector == 0};
  if (proven.has(key)) return engine::submit(op, std::move(command));
  flush(result.device());  // or an earlier op's failure would pass for a refusal
  command.is_untried = true;
  try {
    engine::submit(op, std::move(command));
  } catch (const CompileError& error) {
    throw Refusal(error.what());
  } catch (const DeviceError& error) {
    if (runtime::is_refused_group(error.status)) throw Refusal(error.what());
    throw;
  } catch (const OutOfMemoryError&) {
    // Drivers say the same of a kernel with too many registers. Another kernel tells them apart.
    engine::copy(op, result, 0);
    flush(result.device());
    throw Refusal("the driver lacks the resources for the kernel");
  }
  proven.add(key);
}

}  // namespace

Array run_core(std::string_view op, const Loader& loader, const Dims& shape, Dtype dtype,
               Dtype stored, const Choice& choice) {
  const auto& [tile, cut] = choice;
  const auto [matrices, rows, columns, terms] = loader.sizes;
  const int device = loader.a.device();
  const int64_t chunks = ceil_divide(terms, cut.chunk);
  const Array c(chunks > 1 ? Dims{chunks, matrices * rows, columns} : shape,
                chunks > 1 ? ops::widened(dtype) : stored, device);
  const std::string name = format("{}_{}_{}", tile.name(), name_of(dtype), loader.name);
  engine::KernelCommand command{
      ops::builtin_body(name, [&] { return recipe_for(loader, choice.tile, dtype); }),
      c.shape(),
      {loader.a, loader.b, cut.tile_rows, cut.tile_columns, cut.chunk, c}};

  const int64_t tiles =
      chunks * matrices * ceil_divide(rows, cut.tile_rows) * ceil_divide(columns, cut.tile_columns);
  command.grid = {ceil_divide(tiles, tile.tiles_in_group()), wave_of(tile, device), columns};
  command.geometry.steps = static_cast<double>(tiles * cut.tile_rows * cut.tile_columns) *
                           static_cast<double>(std::min(terms, cut.chunk));
  submit(op, std::move(command), c);
  if (chunks == 1) return c;
  const Array total(shape, stored, device);
  sum(c, {Dims{0}, false, c.dtype(), reshape(total, {matrices * rows, columns})});
  return total;
}

std::string vector_type(Dtype dtype, int lanes) {
  return format("{}{}", dialect::value_type(dtype), lanes > 1 ? std::to_string(lanes) : "");
}

}  // namespace clarray::blas
