#include "engine/stages.h"

#include "runtime/arithmetic.h"

namespace clarray::engine {
namespace {

// A work-item adds at most this many terms in a row, in blocks, which bounds rounding error.
constexpr int64_t kLongestRun = 4096;

// Rows that a lone work-item takes down a column: few enough that its neighbour finds them cached.
constexpr int64_t kCachedRows = 128;

// A CPU's totals take their terms with no blocks, so each takes only a block's worth. The prelude
// promises no more than this.
constexpr int64_t kRunWithoutBlocks = 64;

// Steps for each lane that repay combining the lanes.
constexpr int64_t kShortestRun = 4;

constexpr int64_t kRunMultiple = 64;  // so that a CPU's work-items share no cache line

// What an element costs, in steps. How often a body's own loop turns is anyone's guess.
constexpr double kStepsPerElement = 16;
constexpr double kStepsPerLoop = 1024;

// A grid's size must fit the 32-bit size_t of some devices.
constexpr int64_t kLargestGrid = int64_t{1} << 30;

// The work-items of a group that share one unit. The rest of the group takes other units.
int64_t choose_lanes(const Summation& summation, int64_t steps, const Tuning& tuning,
                     int64_t group_size) {
  const int64_t coalesced = std::min(tuning.coalesced_items, group_size);
  int64_t lanes = group_size;
  if (!summation.by_rows) lanes /= std::min(power_of_two_ceil(summation.units), coalesced);
  lanes = std::min(lanes, power_of_two_ceil(steps));
  // Where outputs alone fill the device, longer runs beat a deeper tree. The fewer a row's lanes,
  // the worse its loads join, so the shorter the runs that will do.
  const auto wanted_run = [&] {
    if (!summation.by_rows || lanes > coalesced) return tuning.least_steps;
    return lanes * 2 >= coalesced ? 2 * kShortestRun : kShortestRun;
  };
  while (lanes > 1 && summation.units * lanes > tuning.busy_items && steps < lanes * wanted_run()) {
    lanes /= 2;
  }
  return lanes;
}

void split_terms(Stage& stage, int64_t terms_at_once, int64_t splits) {
  const int64_t turn = stage.lanes * terms_at_once;
  stage.chunk = std::max<int64_t>(ceil_divide(ceil_divide(stage.terms, turn), splits), 1) * turn;
  stage.splits = std::max<int64_t>(ceil_divide(stage.terms, stage.chunk), 1);
}

// The order of summation follows from `plan.summation` and the counts of outputs and terms alone.
void share_on_gpu(Stage& stage, const Plan& plan, const Tuning& tuning, int64_t group_size) {
  const Summation& summation = plan.summation;
  const int64_t sharers = tuning.cooperative ? group_size : 1;
  const int64_t width = summation.by_rows && stage.from_partials == 0 ? summation.width : 1;
  const int64_t steps = std::max<int64_t>(ceil_divide(stage.terms, width), 1);
  stage.lanes = choose_lanes(summation, steps, tuning, sharers);
  const int64_t slots = sharers / stage.lanes;
  stage.lane_shift = summation.by_rows ? 0 : log2_ceil(slots);
  stage.slot_shift = summation.by_rows ? log2_ceil(stage.lanes) : 0;

  const int64_t run = ceil_divide(steps, stage.lanes);
  const int64_t longest_run = summation.by_rows || tuning.cooperative ? kLongestRun : kCachedRows;
  // A second wave of groups evens out the first. A lone output gains more from a short last pass.
  int64_t items = tuning.busy_items;
  if (tuning.cooperative) items = summation.units == 1 ? items / 2 : items * 2;
  const int64_t to_fill_device = ceil_divide(items, ceil_divide(summation.units, slots) * sharers);
  const int64_t splits = std::min(to_fill_device, run / tuning.least_steps);
  const bool must_not_split = group_size < tuning.group_size && takes_one_pass(plan, tuning);
  split_terms(stage, width, must_not_split ? 1 : std::max(splits, ceil_divide(run, longest_run)));
  stage.tiles = ceil_divide(plan.units(), slots);
  stage.groups = ceil_divide(stage.tiles * stage.splits, group_size / sharers);
}

void share_on_cpu(Stage& stage, const Plan& plan, const Tuning& tuning) {
  const int64_t outputs = plan.outer.shape.product();
  const int64_t terms = std::max<int64_t>(stage.terms, 1);
  stage.lanes = plan.summation.by_rows
                    ? std::min(power_of_two_ceil(ceil_divide(terms, kShortestRun)), kMostRowLanes)
                    : 1;
  split_terms(stage, 1, ceil_divide(terms, stage.lanes * kRunWithoutBlocks));
  const int64_t row = plan.outer.shape.back();
  stage.tiles = plan.summation.by_rows
                    ? ceil_divide(outputs, ceil_divide(tuning.least_steps, stage.chunk))
                    : outputs / row * ceil_divide(row, column_tile(plan));
  stage.groups = stage.tiles * stage.splits;
}

Stage map_stage(const Plan& plan, const Tuning& tuning, int64_t group_size) {
  const Dims& shape = plan.outer.shape;
  const int64_t size = shape.product();
  Stage stage{};
  if (plan.form == Form::kCore) {
    stage.groups = plan.command->grid.groups;
  } else if (plan.form == Form::kMapTiles) {
    const int64_t rows = shape[shape.size() - 2];
    stage.groups = size / rows / shape.back() * ceil_divide(rows, plan.tile_down) *
                   ceil_divide(shape.back(), plan.tile_across);
  } else if (plan.form == Form::kMapRuns) {
    // An element with loops of its own counts as several.
    const double loops = plan.command->geometry.steps / static_cast<double>(size);
    const int64_t weight = 1 + static_cast<int64_t>(loops / kStepsPerElement);
    const int64_t run = std::max(ceil_divide(size, tuning.busy_items), tuning.least_steps / weight);
    stage.chunk = weight > kRunMultiple ? run : round_up(run, kRunMultiple);
    if (plan.command->body->is_serial) stage.chunk = size;
    stage.groups = ceil_divide(size, stage.chunk);
  } else {
    stage.groups = ceil_divide(size, group_size * plan.width);
  }
  return stage;
}

Stage reduction_stage(const Plan& plan, const Tuning& tuning, int64_t group_size, int64_t terms,
                      bool from_partials) {
  Stage stage{};
  stage.terms = terms;
  stage.from_partials = from_partials ? 1 : 0;
  if (plan.form == Form::kReduce) {
    share_on_gpu(stage, plan, tuning, group_size);
  } else {
    share_on_cpu(stage, plan, tuning);
  }
  return stage;
}

}  // namespace

// Long pieces of each row keep the prefetcher going, but the totals are on a thread's stack.
int64_t column_tile(const Plan& plan) {
  constexpr int kMostSmallBytes = 16;
  return plan.command->body->accumulator_bytes <= kMostSmallBytes ? 4096 : 1024;
}

Stage first_stage(const Plan& plan, const Tuning& tuning, int64_t group_size) {
  if (!plan.is_reduction()) return map_stage(plan, tuning, group_size);
  return reduction_stage(plan, tuning, group_size, plan.inner.shape.product(), false);
}

Stage next_stage(const Plan& plan, const Tuning& tuning, int64_t group_size,
                 const Stage& previous) {
  return reduction_stage(plan, tuning, group_size, previous.splits, true);
}

bool takes_one_pass(const Plan& plan, const Tuning& tuning) {
  return first_stage(plan, tuning, tuning.group_size).splits <= 1;
}

double estimate_steps(const KernelCommand& command) {
  return command.geometry.steps + static_cast<double>(command.shape.product()) *
                                      command.body->fused_bodies *
                                      (command.body->loops ? kStepsPerLoop : kStepsPerElement);
}

int64_t groups_per_launch(const Plan& plan, const Tuning& tuning, int64_t groups,
                          int64_t group_size, double steps) {
  const double share = std::min(1.0, tuning.steps_per_launch / std::max(steps, 1.0));
  const auto within_time = static_cast<int64_t>(share * static_cast<double>(groups));
  // Fewer than a wave would be no sooner done.
  const int64_t wave = plan.form == Form::kCore ? plan.command->grid.wave
                                                : ceil_divide(tuning.busy_items, group_size);
  const int64_t whole_waves = share < 1 ? std::max(within_time / wave, int64_t{1}) * wave : groups;
  return std::min(whole_waves, kLargestGrid / group_size);
}

}  // namespace clarray::engine
