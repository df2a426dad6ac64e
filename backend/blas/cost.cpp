#include "blas/cost.h"

#include <cmath>
#include <limits>

#include "engine/command.h"
#include "runtime/arithmetic.h"

namespace clarray::blas {
namespace {

// Terms are split until each compute unit has one of these numbers of work-groups.
constexpr int64_t kGroupsForEachUnit[] = {1, 2, 3, 4, 6, 8};
constexpr int64_t kShortestChunk = 64;

// Partial sums are stored and loaded, but mostly in the cache.
constexpr double kBytesForEachPartial = 4;

class Model {
 public:
  Model(const Entry& entry, const Sizes& sizes, int device, bool may_split)
      : tile_(entry.tile),
        speed_(entry.speed),
        sizes_(sizes),
        tuning_(engine::tuning_of(device)),
        slots_(int64_t{devices()[device].compute_units} * tile_.tiles_in_group()),
        may_split_(may_split) {
    const double wave_area = static_cast<double>(wave_of(tile_, device)) * tile_.tiles_in_group() *
                             tile_.rows * tile_.columns;
    const auto in_time = static_cast<int64_t>(tuning_.steps_per_launch / wave_area);
    longest_chunk_ = std::clamp(in_time, kShortestChunk, longest_sum(device));
  }

  Cut best() {
    if (tile_.family != Family::kBlocks || !tuning_.loops_in_runs) {
      try_tile(tile_.rows, tile_.columns);
      return best_;
    }
    // A CPU's tiles can shrink, so that its cores get equal shares.
    const auto try_grid = [&](int64_t down, int64_t across) {
      try_tile(round_up(ceil_divide(sizes_.rows, down), tile_.item_rows),
               round_up(ceil_divide(sizes_.columns, across), tile_.item_columns));
    };
    const int64_t down = ceil_divide(sizes_.rows, tile_.rows);
    const int64_t across = ceil_divide(sizes_.columns, tile_.columns);
    const int64_t wanted =
        ceil_divide(round_up(down * across * sizes_.matrices, slots_), sizes_.matrices);
    try_grid(down, across);
    for (int64_t more = 1; more * more <= wanted; more *= 2) {
      try_grid(ceil_divide(wanted, across * more), across * more);
      try_grid(down * more, ceil_divide(wanted, down * more));
    }
    return best_;
  }

 private:
  void try_tile(int64_t rows, int64_t columns) {
    if (rows > tile_.rows || columns > tile_.columns) return;
    const int64_t tiles =
        sizes_.matrices * ceil_divide(sizes_.rows, rows) * ceil_divide(sizes_.columns, columns);
    try_cut(rows, columns, tiles, 1);
    for (const int64_t groups : kGroupsForEachUnit) {
      const int64_t chunks = std::min(groups * slots_ / tiles, sizes_.terms / kShortestChunk);
      if (may_split_ && chunks > 1) try_cut(rows, columns, tiles, chunks);
    }
  }

  void try_cut(int64_t rows, int64_t columns, int64_t tiles, int64_t chunks) {
    const int64_t slabs = ceil_divide(sizes_.terms, chunks * longest_chunk_);
    const int64_t terms = ceil_divide(sizes_.terms, chunks * slabs);
    const int64_t chunk = round_up(terms, tile_.depth);
    const int64_t groups = ceil_divide(tiles * chunks, slots_);  // for each unit
    const auto area = static_cast<double>(rows * columns * tile_.tiles_in_group());
    const auto padded = static_cast<double>(tile_.family == Family::kBlocks ? terms : chunk);
    const double summing =
        area * (term_seconds(groups) * padded + static_cast<double>(groups) * speed_.finish);
    const double moving = moved(rows, columns, groups, terms, chunks) * speed_.operand;
    double device = tile_.family == Family::kTiles ? std::max(summing, moving) : summing + moving;
    double host = speed_.call;
    if (chunks * slabs > 1) {
      device += tuning_.launch_seconds + static_cast<double>(chunks) * sizes_.outputs() *
                                             kBytesForEachPartial / tuning_.bytes_per_second;
      host *= 2;
    }
    // A GPU works while the host launches. Of equals, the one that loads it least is best.
    const double once = tuning_.loops_in_runs
                            ? host + device
                            : std::max(host, device + tuning_.launch_seconds / 2) + device / 100;
    const double seconds = once * static_cast<double>(slabs);
    if (seconds < best_.seconds) best_ = {rows, columns, chunk, chunk * chunks, seconds};
  }

  // A unit takes its groups in turns of `resident`, and too few of them cannot hide their waits.
  double term_seconds(int64_t groups) const {
    const auto turn = [&](int64_t count) {
      const double load = static_cast<double>(count) * speed_.busy;
      return count > 0 ? std::sqrt(load * load + speed_.lone * speed_.lone) : 0;
    };
    const int64_t full_turns = groups / speed_.resident;
    return static_cast<double>(full_turns) * turn(speed_.resident) + turn(groups % speed_.resident);
  }

  // In elements. Only tiles load while they sum. Blocks pack their operands for each tile, and
  // CLBlast copies them, and a ragged result too.
  double moved(int64_t rows, int64_t columns, int64_t groups, int64_t terms, int64_t chunks) const {
    if (tile_.family == Family::kBlocks) {
      return static_cast<double>(groups * slots_) * static_cast<double>((rows + columns) * terms);
    }
    const bool is_ragged = sizes_.rows % rows != 0 || sizes_.columns % columns != 0;
    return static_cast<double>(sizes_.matrices * (sizes_.rows + sizes_.columns)) *
               static_cast<double>(terms * chunks) +
           (tile_.is_clblast() && is_ragged ? sizes_.outputs() : 0);
  }

  const Tile& tile_;
  const Speed& speed_;
  const Sizes& sizes_;
  const engine::Tuning& tuning_;
  int64_t slots_;  // the tiles that give each compute unit one work-group
  bool may_split_;
  int64_t longest_chunk_;
  Cut best_{0, 0, 0, 0, std::numeric_limits<double>::infinity()};
};

}  // namespace

Sizes sizes_of(const Array& a, const Array& b) {
  const int rows_axis = a.ndim() - 2;
  return {a.shape().slice(0, rows_axis).product(), a.shape()[rows_axis], b.shape().back(),
          a.shape().back()};
}

// CLBlast takes a stack's matrices one at a time, and does not split their terms.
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
  const double byte = 1 / tuning.bytes_per_second, call = 1.5 * tuning.launch_seconds;
  if (tile.family == Family::kBlocks) {
    const double loads = 1.0 / tile.item_rows + static_cast<double>(tile.lanes) / tile.item_columns;
    const double busy = step * 16 / tile.lanes * std::max(1.0, 0.8 + 0.4 * loads);
    if (tuning.loops_in_runs) return {call, busy, busy / 100, 20 * step, 1.5 * byte, 1, {4, 6}};
    return {call, busy, 4 * busy, 4 * busy, byte / 8, kMostResident, {2, 2}};
  }
  const int item_sums = tile.item_rows * tile.item_columns;
  const double busy = step * 0.27 * (1 + 11.0 / tile.rows + 11.0 / tile.columns);
  return {call,
          busy,
          busy * 160 / tile.group_size,
          busy * (12 + 10 * tile.slices()),
          tile.is_clblast() ? 8 * byte : 2 * byte,
          std::clamp(32768 / (item_sums * tile.group_size), 1, kMostResident),
          {1 + 8.0 / tile.rows, 1 + 12.0 / tile.rows}};
}

PassSpeed estimate_pass_speed(int device) {
  const engine::Tuning& tuning = engine::tuning_of(device);
  const double step = 1 / tuning.steps_per_second, byte = 1 / tuning.bytes_per_second;
  if (tuning.loops_in_runs) return {128 * step, 512 * step, 64 * step};
  return {6 * step, 4 * byte, 3 * byte};
}

Entry gathering(Entry entry, bool along_terms, int device) {
  Speed& speed = entry.speed;
  const double factor = speed.gathering[along_terms ? 1 : 0];
  if (engine::tuning_of(device).loops_in_runs) {
    speed.operand *= factor;
  } else {
    speed.busy *= factor;
    speed.lone *= factor;
  }
  return entry;
}

}  // namespace clarray::blas
