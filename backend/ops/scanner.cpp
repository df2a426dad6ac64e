#include "ops/scanner.h"

#include <fmt/core.h>

#include <cmath>

#include "runtime/arithmetic.h"
#include "runtime/kernel_files.h"

namespace clarray::ops {
namespace {

// Of the totals that a work-item holds in a tile: 15 floats, 7 doubles or 3 of twice that.
constexpr int kItemBytes = 60;

// One work-group takes this many tiles sooner than a second launch would start.
constexpr int64_t kTilesInOneLaunch = 4;

constexpr int64_t kWaves = 4;  // of work-groups, so that the last one matters little

constexpr int64_t kCpuLanes = 256;
constexpr int64_t kShortestCpuChunk = 1 << 15;                   // in elements
constexpr int64_t kShortestChunk = 64, kLongestChunk = 1 << 14;  // for a work-item of a GPU

constexpr double kStepsPerTerm = 32;

enum Number : uint8_t { kOnlyTotals, kCapacity };

// Each chunk adds up the totals of those before it, so more than this would not pay.
int64_t most_chunks(int64_t length) {
  return static_cast<int64_t>(std::sqrt(static_cast<double>(length)));
}

}  // namespace

Scanner::Scanner(std::string_view op, const Terms& terms, const Array& input, const Array& source,
                 const Rows& rows, Team team)
    : op_(op),
      input_(input),
      source_(source),
      team_{team.size, team.cooperative && rows.inner == 1},
      totals_({0}, Dtype::kUInt32, input.device()) {
  const engine::Tuning& tuning = engine::tuning_of(input.device());
  const int per_item = kItemBytes / terms.total_bytes;
  const int64_t lanes = tuning.loops_in_runs && rows.inner > 1 ? kCpuLanes : 1;
  geometry_.numbers = {0, 0, input.size()};  // as SCAN_SIZES reads them
  geometry_.steps = kStepsPerTerm * static_cast<double>(input.size());
  if (team_.cooperative) {
    plan_tiles(rows, int64_t{per_item} * team.size, tuning);
  } else {
    plan_runs(rows, lanes, tuning);
  }
  words_ = rows.outer * chunks_ * rows.inner * terms.total_bytes / itemsize(Dtype::kUInt32);

  body_ = grid_body(fmt::format("{}_{}", terms.name, lanes), team_, [&] {
    Recipe recipe = terms.recipe();
    dialect::Body& body = recipe.body;
    body.source += runtime::kernel_file("scan/terms.cl");
    if (team_.cooperative) body.source += runtime::kernel_file("scan/group.cl");
    body.source += runtime::kernel_file(team_.cooperative ? "scan/tiles.cl" : "scan/runs.cl");
    body.parameters = {{terms.input, Passing::kRawInput},
                       {terms.output, Passing::kRawInput},
                       {Dtype::kUInt32, Passing::kRawOutput},
                       {terms.output, Passing::kRawOutput}};
    body.takes_complex = true;
    recipe.macros.insert(recipe.macros.end(),
                         {{"IN", std::string(dialect::storage_type(terms.input))},
                          {"OUT", std::string(dialect::storage_type(terms.output))},
                          {"PER", std::to_string(per_item)},
                          {"LANES", std::to_string(lanes)}});
    return recipe;
  });
}

void Scanner::cut(int64_t length, int64_t chunks, int64_t multiple) {
  const int64_t chunk = round_up(ceil_divide(length, std::max<int64_t>(chunks, 1)), multiple);
  chunks_ = ceil_divide(length, chunk);
  geometry_.add(chunk);
  geometry_.add_divisor(chunks_);
  geometry_.add(length);
}

void Scanner::plan_tiles(const Rows& rows, int64_t tile, const engine::Tuning& tuning) {
  const int64_t busy_groups = ceil_divide(tuning.busy_items, team_.size);
  const int64_t tiles_in_line =
      std::clamp<int64_t>(input_.size() / (tile * busy_groups * kWaves), 1, kTilesInOneLaunch);
  const int64_t rows_in_line =
      std::clamp<int64_t>(tiles_in_line * tile / rows.length, 1, rows.outer);
  const int64_t lines = ceil_divide(rows.outer, rows_in_line);
  const bool is_whole = rows.length <= kTilesInOneLaunch * tile || 2 * lines >= busy_groups;
  // A watchdog bounds a chunk too, since a long launch can be cut only between groups.
  const int64_t chunks = std::max(is_whole ? 1 : ceil_divide(busy_groups * kWaves, lines),
                                  ceil_divide(rows.length, kLongestChunk * team_.size));
  cut(rows_in_line * rows.length, chunks, tile);
  geometry_.add_divisor(rows_in_line > 1 ? rows.length : rows.length + tile);
  tasks_ = lines * chunks_;
}

void Scanner::plan_runs(const Rows& rows, int64_t lanes, const engine::Tuning& tuning) {
  const int64_t across = ceil_divide(rows.inner, lanes), columns = rows.outer * across;
  const int64_t width = std::min(rows.inner, lanes);
  const int64_t shortest = tuning.loops_in_runs ? kShortestCpuChunk / width : kShortestChunk;
  int64_t chunks = 4 * columns > tuning.busy_items
                       ? 1
                       : std::min(tuning.busy_items / columns, rows.length / shortest);
  if (!tuning.loops_in_runs) chunks = std::max(chunks, rows.length / kLongestChunk);
  cut(rows.length, std::min(chunks, most_chunks(rows.length)), 1);
  const int64_t runs = columns * chunks_;
  const int64_t batch =
      tuning.loops_in_runs ? ceil_divide(tuning.least_steps, rows.length * width) : 1;
  geometry_.numbers.insert(geometry_.numbers.end(), {runs, batch, rows.inner});
  geometry_.add_divisor(across);
  tasks_ = ceil_divide(runs, batch);
}

void Scanner::launch(const Array& output, bool only_totals) {
  geometry_.numbers[kOnlyTotals] = only_totals ? 1 : 0;
  geometry_.numbers[kCapacity] = output.size();
  run_grid(op_, body_, team_, tasks_, {input_, source_, totals_, output}, geometry_);
}

const Array& Scanner::totals() {
  if (totals_.size() > 0) return totals_;
  totals_ = Array({words_}, Dtype::kUInt32, input_.device());
  launch(Array({0}, source_.dtype(), input_.device()), true);
  return totals_;
}

void Scanner::emit(const Array& output) {
  if (chunks_ > 1) totals();
  launch(output, false);
}

bool is_better_transposed(const Rows& rows, int device) {
  const engine::Tuning& tuning = engine::tuning_of(device);
  return tuning.cooperative && rows.inner > 1 && rows.inner < tuning.coalesced_items &&
         rows.length > kLongestChunk;
}

}  // namespace clarray::ops
