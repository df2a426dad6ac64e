#include "blas/tile.h"

#include <fmt/core.h>

#include <algorithm>

#ifndef _WIN32
#include <pthread.h>
#endif

#include "blas/clblast_parameters.h"
#include "engine/command.h"
#include "engine/plan.h"
#include "ops/reduction.h"

namespace clarray::blas {
namespace {

constexpr int kLongestSide = 1024;
constexpr int kMostItemVectors = 64;

// A CPU's driver keeps private memory on its threads' stacks, and does not check that it fits. One
// with a single unit may use the calling thread, whose stack can be small.
int64_t thread_stack_bytes(const DeviceInfo& device) {
  if (device.compute_units == 1) return int64_t{128} << 10;
  size_t bytes = size_t{1} << 20;
#ifndef _WIN32
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_getstacksize(&attributes, &bytes);
  pthread_attr_destroy(&attributes);
#endif
  return static_cast<int64_t>(bytes);
}

bool is_power_of_two(int value) { return (value & (value - 1)) == 0; }

}  // namespace

int Tile::slices() const {
  return family == Family::kTiles ? group_size / (rows / item_rows * (columns / item_columns)) : 1;
}

bool Tile::is_valid() const {
  const std::array sizes = {rows, columns, depth, item_rows, item_columns, lanes, group_size};
  const auto all = [&](auto test) { return std::all_of(sizes.begin(), sizes.end(), test); };
  if (!all([](int size) { return size >= 1 && size <= kLongestSide; })) return false;
  if (family == Family::kStockClblast) return true;
  if (rows % item_rows != 0 || columns % item_columns != 0 || item_columns % lanes != 0 ||
      !is_power_of_two(lanes) || lanes > 16 ||
      item_rows * item_columns > kMostItemVectors * lanes) {
    return false;
  }
  if (family == Family::kBlocks) return lanes > 1 && depth % lanes == 0;

  // Work-items share the loads evenly, and take their rows in vectors too.
  const int down = rows / item_rows, across = columns / item_columns;
  if (!all(is_power_of_two) || item_rows < lanes) return false;
  if (family == Family::kClblast) {
    return group_size == down * across && depth >= std::max(down, across);
  }
  return lanes == 4 && down >= 2 && depth >= 8 && slices() >= 1 && slices() <= depth &&
         std::min(rows, columns) * depth >= group_size;
}

bool Tile::suits(int device, Dtype dtype) const {
  if (is_clblast() && !can_run_clblast(device, dtype)) return false;
  if (family == Family::kStockClblast) return true;
  const DeviceInfo& info = devices()[device];
  const engine::Tuning& tuning = engine::tuning_of(device);
  if (static_cast<size_t>(group_size) >
      std::min(info.max_work_group_size, info.max_work_item_sizes[0])) {
    return false;
  }
  if (family != Family::kBlocks) {
    const int skew = 2 * std::max(4 * depth, 32);
    const int elements = std::max((rows + columns) * depth + skew, group_size * item_columns);
    return (tuning.cooperative || is_clblast()) &&
           static_cast<uint64_t>(elements) * itemsize(dtype) <= info.local_memory;
  }
  if (!tuning.loops_in_runs) {  // one block, whose rows are stored in vectors
    return rows == item_rows && columns == item_columns && columns % engine::kCoreVector == 0 &&
           depth <= 16;
  }
  const int64_t elements = rows * columns + (rows + 2 * lanes + item_columns) * depth;
  return group_size == 1 && elements * itemsize(dtype) <= thread_stack_bytes(info) / 2;
}

std::string Tile::name() const {
  return fmt::format("{}_{}x{}x{}_{}x{}_{}_{}", kFamilyNames[static_cast<size_t>(family)], rows,
                     columns, depth, item_rows, item_columns, lanes, group_size);
}

Dtype sum_dtype(Dtype dtype) {
  if (is_float(dtype)) return ops::widened(dtype);
  return itemsize(dtype) == 8 ? Dtype::kUInt64 : Dtype::kUInt32;
}

}  // namespace clarray::blas
