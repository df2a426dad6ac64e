#include "blas/cost.h"

#include <cmath>
#include <limits>

#include "engine/command.h"
#include "engine/plan.h"

namespace clarray::blas {
namespace {

using engine::ceil_divide;

// Terms are split until each compute unit has one of these numbers of work-groups.
constexpr int64_t kGroupsForEachUnit[] = {1, 2, 3, 4, 6, 8};
constexpr int64_t kShortestChunk = 64;

// Partial sums are stored and loaded, and the first of these costs little while they are cached.
constexpr double kBytesForEachPartial = 4;

int64_t round_up(int64_t value, int64_t step) { return ceil_divide(value, step) * step; }

class Model {
 public:
  Model(const Entry& entry, const Sizes& sizes, int device, bool may_split)
      : may_split_(may_split),
        tile_(entry.tile),
        speed_(entry.speed),
        sizes_(sizes),
        tuning_(engine::tuning_of(device)),
        units_(devices()[device].compute_units) {
    const double wave_area = static_cast<double>(wave_of(tile_, device)) * tile_.tiles_in_group() *
                             tile_.rows * tile_.columns;
    const auto in_time = static_cast<int64_t>(tuning_.steps_per_launch / wave_area);
    longest_chunk_ = std::clamp<int64_t>(in_time, kShortestChunk, longest_sum(device));
  }

  Cut best() {
    int64_t down = ceil_divide(sizes_.rows, tile_.rows);
    int64_t across = ceil_divide(sizes_.columns, tile_.columns);
    if (tile_.family != Family::kBlocks || !tuning_.loops_in_runs) {
      try_chunks(tile_.rows, tile_.columns);
      return best_;
    }
    // A CPU's tiles can shrink, so that its cores get equal shares.
    const auto try_grid = [&](int64_t rows, int64_t columns) {
      try_chunks(round_up(ceil_divide(sizes_.rows, rows), tile_.item_rows),
                 round_up(ceil_divide(sizes_.columns, columns), tile_.item_columns));
    };
    try_grid(down, across);
    const int64_t wanted = round_up(down * across * sizes_.matrices, units_);
    try_grid(ceil_divide(wanted, across * sizes_.matrices), across);
    try_grid(down, ceil_divide(wanted, down * sizes_.matrices));
    return best_;
  }

 private:
  void try_chunks(int64_t rows, int64_t columns) {
    const int64_t tiles =
        sizes_.matrices * ceil_divide(sizes_.rows, rows) * ceil_divide(sizes_.columns, columns);
    try_cut(rows, columns, tiles, 1);
    if (!may_split_) return;
    for (const int64_t groups : kGroupsForEachUnit) {
      const int64_t chunks =
          std::min(groups * units_ * tile_.tiles_in_group() / tiles, sizes_.terms / kShortestChunk);
      if (chunks > 1) try_cut(rows, columns, tiles, chunks);
    }
  }

  void try_cut(int64_t rows, int64_t columns, int64_t tiles, int64_t chunks) {
    const int64_t slabs = ceil_divide(sizes_.terms, chunks * longest_chunk_);
    const int64_t terms = ceil_divide(sizes_.terms, chunks * slabs);
    const int64_t chunk = round_up(terms, tile_.depth);
    const auto groups =
        static_cast<double>(ceil_divide(tiles * chunks, units_ * tile_.tiles_in_group()));
    const auto area = static_cast<double>(rows * columns * tile_.tiles_in_group());
    const auto done = static_cast<double>(tile_.family == Family::kBlocks ? terms : chunk);
    const double load = groups * speed_.busy;
    double seconds =
        speed_.call +
        area * (std::sqrt(load * load + speed_.lone * speed_.lone) * done + groups * speed_.finish);

    const double outputs = sizes_.outputs();
    if (chunks * slabs > 1) {
      seconds += tuning_.launch_seconds + static_cast<double>(chunks) * outputs *
                                              kBytesForEachPartial / tuning_.bytes_per_second;
    }
    // CLBlast copies a result that is not whole tiles. A CPU packs the operands for each tile.
    double elements = static_cast<double>(sizes_.matrices * (sizes_.rows + sizes_.columns)) *
                      static_cast<double>(sizes_.terms);
    if (tile_.is_clblast() && (sizes_.rows % rows != 0 || sizes_.columns % columns != 0))
      elements += outputs;
    if (tile_.family == Family::kBlocks) {
      elements = groups * static_cast<double>((rows + columns) * tile_.tiles_in_group() * units_ *
                                              terms * slabs);
    }
    seconds = seconds * static_cast<double>(slabs) + elements * speed_.operand;
    if (seconds < best_.seconds) best_ = {rows, columns, chunk, chunk * chunks, seconds};
  }

  bool may_split_;
  const Tile& tile_;
  const Speed& speed_;
  const Sizes& sizes_;
  const engine::Tuning& tuning_;
  int64_t units_, longest_chunk_;
  Cut best_{0, 0, 0, 0, std::numeric_limits<double>::infinity()};
};

}  // namespace

// CLBlast takes a stack's matrices one at a time.
Cut best_cut(const Entry& entry, const Sizes& sizes, int device, bool may_split) {
  if (!entry.tile.is_clblast()) return Model(entry, sizes, device, may_split).best();
  const Sizes one{1, sizes.rows, sizes.columns, sizes.terms};
  Cut cut = Model(entry, one, device, false).best();
  cut.seconds *= static_cast<double>(sizes.matrices);
  return cut;
}

// The limit bounds rounding error. Where long loops are cut, it allows for 16 steps to a term.
int64_t longest_sum(int device) { return devices()[device].cuts_long_loops ? 4096 : 65536; }

int64_t wave_of(const Tile& tile, int device) {
  const int64_t units = devices()[device].compute_units;
  if (tile.family != Family::kBlocks) return 2 * units;
  const engine::Tuning& tuning = engine::tuning_of(device);
  return tuning.loops_in_runs ? units : ceil_divide(tuning.busy_items, tile.group_size);
}

// The proportions are those of the devices that have been measured.
Speed estimate_speed(const Tile& tile, int device) {
  const engine::Tuning& tuning = engine::tuning_of(device);
  const double step = devices()[device].compute_units / tuning.steps_per_second;
  if (tile.family == Family::kBlocks) {
    const double loads = 1.0 / tile.item_rows + static_cast<double>(tile.lanes) / tile.item_columns;
    const double busy = step * 16 / tile.lanes * std::max(1.0, 0.8 + 0.5 * loads);
    return {tuning.launch_seconds, busy, busy / 8, 12 * step, 1 / tuning.bytes_per_second};
  }
  const double busy = step / 4 * (1 + 11.0 / tile.rows + 11.0 / tile.columns);
  const double wait =
      12000 * step / (tile.rows * tile.columns * tile.depth);  // for a round's loads
  return {tuning.launch_seconds, busy, std::max(busy * 100 / tile.group_size, wait),
          busy * (12 + 8 * tile.slices()), 0.1 / tuning.bytes_per_second};
}

}  // namespace clarray::blas
