#include "engine/plan.h"

#include <cstdlib>

#include "runtime/fail.h"

namespace clarray::engine {
namespace {

// Leaves room for grids and chunks that are rounded up.
constexpr int64_t kNarrowLimit = (int64_t{1} << 31) - (int64_t{1} << 26);

// A work-item adds at most this many terms in a row, in blocks, which bounds rounding error.
constexpr int64_t kLongestRun = 4096;

// Rows that a lone work-item takes down a column: few enough that its neighbour finds them cached.
constexpr int64_t kCachedRows = 128;

// A column tile adds its rows with no blocks, so it takes only a block's worth.
constexpr int64_t kTileRows = 32;

constexpr int kWidestVector = 16;

// What an element costs, in steps. How often a body's own loop turns is anyone's guess.
constexpr double kStepsPerElement = 16;
constexpr double kStepsPerLoop = 1024;

// A grid's size must fit the 32-bit size_t of some devices.
constexpr int64_t kLargestGrid = int64_t{1} << 30;

int64_t log2_ceil(int64_t value) {
  int64_t bits = 0;
  while ((int64_t{1} << bits) < value) ++bits;
  return bits;
}

int64_t power_of_two_ceil(int64_t value) { return int64_t{1} << log2_ceil(value); }

bool is_located(const KernelCommand& command, size_t n) {
  return command.operands[n].array() != nullptr && !is_raw(command.body->parameters[n].passing);
}

// The operand whose memory order the loop follows: a map's first output, or a reduction's largest
// input.
size_t leading_operand(const KernelCommand& command) {
  size_t leader = 0;
  int64_t best = -1;
  for (size_t n = 0; n < command.operands.size(); ++n) {
    if (!is_located(command, n)) continue;
    const bool preferred =
        is_written(command.body->parameters[n].passing) != command.reduced.has_value();
    const int64_t score = preferred ? command.operands[n].array()->size() : 0;
    if (score > best) std::tie(best, leader) = std::pair(score, n);
  }
  return leader;
}

void simplify(Layout& layout, const KernelCommand& command) {
  if (!command.body->uses_index && !layout.strides.empty()) {
    layout.sort_by(leading_operand(command));
  }
  layout.merge_axes();
}

bool is_aligned(const Plan& plan, size_t n, int width) {
  const Dims& steps = plan.loop().strides[n];
  int64_t bits = plan.command.operands[n].array()->offset();
  for (int axis = 0; axis + 1 < steps.size(); ++axis) bits |= steps[axis];
  if (plan.is_reduction() && plan.outer.shape.product() > 1) {
    for (const int64_t step : plan.outer.strides[n]) bits |= step;
  }
  return (bits & (width - 1)) == 0;
}

Access access_at(const Plan& plan, size_t n, int width) {
  if (plan.command.operands[n].array() == nullptr) return Access::kScalar;
  if (!is_located(plan.command, n)) return Access::kRaw;
  if (plan.is_reduction() && is_written(plan.command.body->parameters[n].passing)) {
    return Access::kSplat;
  }
  const int64_t stride = plan.loop().strides[n].back();
  if (stride == 0) return Access::kSplat;
  return stride == 1 && is_aligned(plan, n, width) ? Access::kUnit : Access::kStrided;
}

// Vectors must not straddle rows, and pay only if the leading operand and every output of a map
// are moved whole. Bodies with raw arrays are long and gather anyway.
int choose_width(const Plan& plan, int vector_bytes) {
  const KernelCommand& command = plan.command;
  int item_bytes = 2;
  for (size_t n = 0; n < command.operands.size(); ++n) {
    if (is_raw(command.body->parameters[n].passing)) return 1;
    const Array* array = command.operands[n].array();
    if (array != nullptr &&
        !(plan.is_reduction() && is_written(command.body->parameters[n].passing))) {
      item_bytes = std::max(item_bytes, itemsize(array->dtype()));
    }
  }
  const int width = std::min(vector_bytes / item_bytes, kWidestVector);
  const Dims& shape = plan.loop().shape;
  if (width < 2 || (shape.size() > 1 && shape.back() % width != 0)) return 1;
  const size_t leader = leading_operand(command);
  for (size_t n = 0; n < command.operands.size(); ++n) {
    const bool stored = !plan.is_reduction() && is_written(command.body->parameters[n].passing);
    if ((stored || n == leader) && access_at(plan, n, width) != Access::kUnit) return 1;
  }
  return width;
}

bool needs_wide_index(const KernelCommand& command) {
  if (command.shape.product() >= kNarrowLimit) return true;
  return std::any_of(command.operands.begin(), command.operands.end(), [](const Operand& operand) {
    const Array* array = operand.array();
    if (array == nullptr) return false;
    const auto capacity =
        static_cast<int64_t>(array->allocation_bytes()) / itemsize(array->dtype());
    return std::max(array->size(), capacity) >= kNarrowLimit;
  });
}

bool must_spill(const Plan& plan, size_t parameter_bytes) {
  constexpr size_t kArgumentBytes = 8;
  constexpr size_t kEngineArguments = 5;  // fault record, two partials, local memory, numbers
  size_t bytes = (plan.access.size() + kEngineArguments) * kArgumentBytes;
  if (bytes > parameter_bytes) {
    fail<ValueError>("a kernel with {} arguments is more than this device takes, which is {}",
                     plan.access.size(), parameter_bytes / kArgumentBytes - kEngineArguments);
  }
  visit_numbers(plan, Stage{}, [&](NumberName, int64_t) { bytes += plan.wide ? 8 : 4; });
  return bytes > parameter_bytes;
}

// Whether neighbouring terms lie closer in memory than neighbouring outputs.
bool reduces_rows(const Plan& plan) {
  if (plan.outer.shape.product() == 1) return true;
  const size_t n = leading_operand(plan.command);
  const int64_t output_step = std::abs(plan.outer.strides[n].back());
  return output_step == 0 || std::abs(plan.inner.strides[n].back()) <= output_step;
}

// The work-items of a group that share one output. The rest of the group takes other outputs.
int64_t choose_lanes(int64_t outputs, int64_t steps, bool by_rows, const Tuning& tuning,
                     int64_t group_size) {
  const int64_t coalesced = std::min(tuning.coalesced_items, group_size);
  int64_t lanes =
      by_rows ? group_size : group_size / std::min(power_of_two_ceil(outputs), coalesced);
  lanes = std::min(lanes, power_of_two_ceil(steps));
  // Where outputs alone fill the device, longer runs beat a deeper tree.
  const int64_t fewest = by_rows ? coalesced : 1;
  while (lanes > fewest && outputs * lanes > tuning.busy_items &&
         steps < lanes * tuning.least_steps) {
    lanes /= 2;
  }
  return lanes;
}

}  // namespace

Divisor::Divisor(int64_t value) {
  if (value <= 1) return;
  shift = log2_ceil(value);
  multiplier = (((int64_t{1} << shift) - value) << 32) / value + 1;
}

Plan::Plan(const KernelCommand& command, const Tuning& tuning, size_t parameter_bytes)
    : command(command), wide(needs_wide_index(command)) {
  const size_t count = command.operands.size();
  outer.shape = command.shape;
  outer.strides.reserve(count);
  for (size_t n = 0; n < count; ++n) {
    outer.strides.push_back(is_located(command, n)
                                ? broadcast_strides(*command.operands[n].array(), command.shape)
                                : Dims::filled(command.shape.size(), 0));
  }
  if (command.reduced) {
    const Dims axes = Dims::range(0, command.shape.size());
    inner = outer;
    inner.select(without(axes, ~*command.reduced));
    outer.select(without(axes, *command.reduced));
    simplify(inner, command);
  }
  simplify(outer, command);

  in_column_tiles = is_reduction() && tuning.loops_in_runs && !reduces_rows(*this);
  const int vector_bytes = is_reduction() ? tuning.reduce_vector_bytes : tuning.map_vector_bytes;
  width = in_column_tiles ? 1 : choose_width(*this, vector_bytes);
  access.reserve(count);
  for (size_t n = 0; n < count; ++n) access.push_back(access_at(*this, n, width));
  spilled = must_spill(*this, parameter_bytes);
}

std::string Plan::key() const {
  std::string key;
  key.reserve(command.body->name.size() + 8 + 3 * access.size());
  key += command.body->name;
  const auto add = [&](auto value) { key += static_cast<char>(value); };
  add(0);
  add(outer.shape.size());
  add(inner.shape.size());
  add(width);
  add(wide);
  add(in_column_tiles);
  for (size_t n = 0; n < access.size(); ++n) {
    add(access[n]);
    if (access[n] != Access::kScalar) add(command.operands[n].dtype());
    if (access[n] == Access::kRaw) add(command.operands[n].array()->ndim());
  }
  return key;
}

int64_t map_groups(const Plan& plan, const Tuning& tuning, int64_t group_size) {
  const int64_t size = plan.outer.shape.product();
  if (!tuning.loops_in_runs) return ceil_divide(size, group_size * plan.width);
  return std::min(ceil_divide(size, tuning.least_steps), tuning.busy_items);
}

std::vector<Stage> plan_stages(const Plan& plan, const Tuning& tuning, int64_t group_size) {
  if (!tuning.cooperative) group_size = 1;  // each work-item stands for a group
  const int64_t outputs = plan.outer.shape.product();
  const bool by_rows = reduces_rows(plan);
  int64_t longest_run = by_rows || tuning.cooperative ? kLongestRun : kCachedRows;
  if (plan.in_column_tiles) longest_run = kTileRows;
  std::vector<Stage> stages;
  for (int64_t terms = plan.inner.shape.product(); stages.empty() || terms > 1;
       terms = stages.back().splits) {
    const int64_t width = stages.empty() ? plan.width : 1;
    const int64_t steps = std::max<int64_t>(ceil_divide(terms, width), 1);
    Stage stage{};
    stage.terms = terms;
    stage.from_partials = stages.empty() ? 0 : 1;
    stage.by_rows = by_rows ? 1 : 0;
    stage.lanes = choose_lanes(outputs, steps, by_rows, tuning, group_size);
    const int64_t slots = group_size / stage.lanes;
    stage.lane_shift = by_rows ? 0 : log2_ceil(slots);
    stage.slot_shift = by_rows ? log2_ceil(stage.lanes) : 0;
    const int64_t row = plan.outer.shape.back();
    stage.tiles = plan.in_column_tiles ? outputs / row * ceil_divide(row, kColumnTile)
                                       : ceil_divide(outputs, slots);

    const int64_t run = ceil_divide(steps, stage.lanes);
    const int64_t to_fill_device = ceil_divide(tuning.busy_items, stage.tiles * group_size);
    const int64_t splits =
        std::max(std::min(to_fill_device, run / tuning.least_steps), ceil_divide(run, longest_run));
    stage.chunk = ceil_divide(run, splits) * stage.lanes * width;
    stage.splits = std::max<int64_t>(ceil_divide(terms, stage.chunk), 1);
    stages.push_back(stage);
  }
  return stages;
}

int64_t reduce_groups(const Stage& stage, const Tuning& tuning, int64_t group_size) {
  return ceil_divide(stage.tiles * stage.splits, tuning.cooperative ? 1 : group_size);
}

double estimate_steps(const Plan& plan) {
  return static_cast<double>(plan.command.shape.product()) *
         (plan.command.body->loops ? kStepsPerLoop : kStepsPerElement);
}

int64_t groups_per_launch(const Plan& plan, const Tuning& tuning, int64_t groups,
                          int64_t group_size, double steps) {
  if (tuning.loops_in_runs && !plan.is_reduction()) return groups;  // its runs depend on the grid
  const double share = std::min(1.0, tuning.steps_per_launch / std::max(steps, 1.0));
  const auto within_time = static_cast<int64_t>(share * static_cast<double>(groups));
  const int64_t busy = ceil_divide(tuning.busy_items, group_size);  // fewer would be no sooner done
  return std::min(std::max(within_time, busy), kLargestGrid / group_size);
}

}  // namespace clarray::engine
