#include "engine/plan.h"

#include <cstdlib>

#include "engine/numbers.h"
#include "runtime/arithmetic.h"

namespace clarray::engine {
namespace {

using dialect::Passing;

// Leaves room for grids and chunks that are rounded up.
constexpr int64_t kNarrowLimit = (int64_t{1} << 31) - (int64_t{1} << 26);

constexpr int kArgumentBytes = 8;
constexpr int kEngineArguments = 5;  // numbers, fault record, two partials, local memory

// Each output of a reduction takes an accumulator in registers and in local memory.
constexpr int kMostOutputsAtOnce = 4;

constexpr int kCpuVector = 16;  // elements, in the widest

// In elements. A matrix smaller than the smallest tile stays in the cache without one.
constexpr int kLargestTile = 2048, kSmallestTile = 256, kShortestSide = 4;

Passing passing_of(const KernelCommand& command, int n) {
  return command.body->parameters[n].passing;
}

bool is_broadcast_array(const KernelCommand& command, int n) {
  return command.operands[n].array() != nullptr && !is_raw(passing_of(command, n));
}

// The operand whose memory order the loop follows: a map's first output, or a reduction's largest
// input.
int leading_operand(const KernelCommand& command) {
  int leader = 0;
  int64_t best = -1;
  for (int n = 0; n < static_cast<int>(command.operands.size()); ++n) {
    if (!is_broadcast_array(command, n)) continue;
    const bool preferred = is_written(passing_of(command, n)) != command.reduced.has_value();
    const int64_t score = preferred ? command.operands[n].array()->size() : 0;
    if (score > best) std::tie(best, leader) = std::pair(score, n);
  }
  return leader;
}

// Puts the axes along which the leading operand steps least at the end.
Dims in_memory_order(Dims axes, const Plan& plan) {
  if (axes.size() < 2 || plan.command->body->uses_index || plan.outer.strides.empty()) return axes;
  const Dims& steps = plan.outer.strides[leading_operand(*plan.command)];
  std::sort(axes.begin(), axes.end(), [&](int64_t a, int64_t b) {
    return std::pair(-std::abs(steps[a]), a) < std::pair(-std::abs(steps[b]), b);
  });
  return axes;
}

// Whether an operand's vectors start aligned, wherever the axes outside the loop are.
bool starts_aligned(const Plan& plan, int n) {
  int64_t bits = plan.command->operands[n].array()->offset();
  const Layout& other = plan.summation.by_rows ? plan.outer : plan.inner;
  if (plan.is_reduction() && other.shape.product() > 1) {
    for (const int64_t step : other.strides[n]) bits |= step;
  }
  return bits % plan.width == 0;
}

Access access_of(const Plan& plan, int n) {
  const KernelCommand& command = *plan.command;
  if (command.operands[n].array() == nullptr) return Access::kScalar;
  if (!is_broadcast_array(command, n)) return Access::kRaw;
  if (dialect::is_result(command.body->parameters[n].passing) && plan.is_reduction()) {
    return Access::kResult;
  }
  const Dims& steps = plan.loop().strides[n];
  if (steps.back() != 1) return steps.back() == 0 ? Access::kSplat : Access::kStrided;
  const bool has_vectors = plan.form == Form::kMap || plan.form == Form::kReduce ||
                           plan.width > 1 || plan.row_end == RowEnd::kWrapsOften;
  if (!has_vectors || plan.row_end == RowEnd::kRagged || !starts_aligned(plan, n)) {
    return Access::kUnit;
  }
  if (steps == contiguous_strides(plan.loop().shape)) return Access::kFlat;
  const bool rows_aligned = std::all_of(steps.begin(), steps.end() - 1,
                                        [&](int64_t step) { return step % plan.width == 0; });
  return plan.width > 1 && plan.row_end == RowEnd::kExact && rows_aligned ? Access::kVector
                                                                          : Access::kUnit;
}

bool moves_vectors(const Plan& plan, int n) {
  const Access access = access_of(plan, n);
  return access == Access::kFlat || access == Access::kVector;
}

void set_width(Plan& plan, int width) {
  const Dims& shape = plan.loop().shape;
  plan.width = width;
  if (shape.back() % width != 0 && plan.is_reduction() && !plan.summation.by_rows) {
    plan.row_end = RowEnd::kRagged;
  } else if (shape.back() % width == 0 || shape.size() == 1) {
    plan.row_end = RowEnd::kExact;
  } else {
    plan.row_end = shape.back() > width ? RowEnd::kWrapsOnce : RowEnd::kWrapsOften;
  }
}

// Most bodies with raw arrays are long and gather anyway.
int widest_vector(const Plan& plan, const Tuning& tuning) {
  const KernelCommand& command = *plan.command;
  if (has_raw_parameter(*command.body) && !command.geometry.has_runs) return 1;
  int item_bytes = 2;
  for (int n = 0; n < static_cast<int>(command.operands.size()); ++n) {
    const Passing passing = passing_of(command, n);
    const bool is_apart = plan.is_reduction() && (is_written(passing) || is_result(passing));
    if (command.operands[n].array() == nullptr || is_apart) continue;
    item_bytes = std::max(item_bytes, itemsize(command.operands[n].dtype()));
  }
  return std::max(tuning.vector_bytes / item_bytes, 1);
}

// Vectors pay only if every output is stored whole. A CPU's loop runs on through short rows.
void plan_map(Plan& plan, const Tuning& tuning) {
  plan.form = tuning.loops_in_runs ? Form::kMapRuns : Form::kMap;
  if (tuning.loops_in_runs) {
    const Dims& shape = plan.outer.shape;
    if (shape.size() > 1 && shape.back() < kCpuVector) plan.row_end = RowEnd::kWrapsOften;
    return;
  }
  set_width(plan, widest_vector(plan, tuning));
  for (int n = 0; n < static_cast<int>(plan.command->operands.size()) && plan.width > 1; ++n) {
    if (is_written(passing_of(*plan.command, n)) && !moves_vectors(plan, n)) set_width(plan, 1);
  }
}

void plan_core(Plan& plan, const Tuning& tuning) {
  plan.form = Form::kCore;
  plan.outer.merge_axes();
  const bool has_vectors = (plan.command->grid.row | plan.outer.shape.back()) % kCoreVector == 0;
  if (!tuning.loops_in_runs && has_vectors) plan.width = kCoreVector;
}

bool is_crossed(const Plan& plan, int n, int axis) {
  return is_broadcast_array(*plan.command, n) && !is_written(passing_of(*plan.command, n)) &&
         fastest_axis(plan.outer.shape, plan.outer.strides[n]) == axis;
}

// Takes tiles if some input lies along another axis than the last, and moves that axis next to it.
bool plan_tiles(Plan& plan, const Tuning& tuning) {
  const KernelCommand& command = *plan.command;
  const Dims& shape = plan.outer.shape;
  const int last = shape.size() - 1;
  if (last == 0 || command.body->uses_index || has_raw_parameter(*command.body)) return false;
  for (int axis = last - 1; axis >= 0; --axis) {
    int bytes = 0;  // of a tile's element, where a float16 is held as a float
    for (int n = 0; n < static_cast<int>(command.operands.size()); ++n) {
      const Dtype dtype = command.operands[n].dtype();
      if (is_crossed(plan, n, axis)) bytes += dtype == Dtype::kFloat16 ? 4 : itemsize(dtype);
    }
    if (bytes == 0) continue;
    int area = kLargestTile;
    while (area > 0 && int64_t{area} * bytes > tuning.tile_bytes) area /= 2;
    if (area < kSmallestTile || shape[axis] * shape[last] < kSmallestTile) return false;

    const auto side_for = [&](int64_t length) {
      const int64_t square = int64_t{1} << log2_ceil(area) / 2;
      return static_cast<int>(
          std::clamp<int64_t>(power_of_two_ceil(length), kShortestSide, square));
    };
    const bool is_narrow = side_for(shape[last]) < side_for(shape[axis]);
    plan.tile_down = is_narrow ? area / side_for(shape[last]) : side_for(shape[axis]);
    plan.tile_across = area / plan.tile_down;
    Dims axes = Dims::range(0, last + 1);
    std::rotate(axes.begin() + axis, axes.begin() + axis + 1, axes.end() - 1);
    plan.outer.select(axes);
    plan.form = Form::kMapTiles;
    return true;
  }
  return false;
}

// Whether neighbouring terms lie closer in memory than neighbouring outputs, and are worth sharing.
bool reduces_rows(const Plan& plan, const Tuning& tuning) {
  if (plan.outer.shape.product() == 1) return true;
  if (plan.inner.shape.product() <= tuning.short_row) return false;
  const int n = leading_operand(*plan.command);
  const int64_t output_step = std::abs(plan.outer.strides[n].back());
  const int64_t term_step = std::abs(plan.inner.strides[n].back());
  if (output_step == 0) return true;
  if (term_step != output_step) return term_step < output_step;
  return plan.inner.shape.back() >= plan.outer.shape.back();  // the longer, for sliding windows
}

void plan_reduction(Plan& plan, const Tuning& tuning, const Summation* order) {
  Summation& summation = plan.summation;
  if (order != nullptr) {
    summation = *order;
  } else {
    const Dims axes = Dims::range(0, plan.outer.shape.size());
    summation.outer_axes = in_memory_order(without(axes, *plan.command->reduced), plan);
    summation.inner_axes = in_memory_order(without(axes, ~*plan.command->reduced), plan);
  }
  plan.inner = plan.outer;
  plan.inner.select(summation.inner_axes);
  plan.inner.merge_axes();
  plan.outer.select(summation.outer_axes);
  plan.outer.merge_axes();

  if (order == nullptr) summation.by_rows = reduces_rows(plan, tuning);
  plan.form = !tuning.loops_in_runs ? Form::kReduce
              : summation.by_rows   ? Form::kReduceRows
                                    : Form::kReduceColumns;
  if (order != nullptr) return set_width(plan, summation.width);

  const int widest = widest_vector(plan, tuning);
  set_width(plan, summation.by_rows ? widest : std::min(widest, kMostOutputsAtOnce));
  summation.width = plan.width;
  summation.units = plan.units();
}

bool needs_wide_index(const KernelCommand& command) {
  if (std::max(command.shape.product(), command.geometry.reach) >= kNarrowLimit) return true;
  return std::any_of(command.operands.begin(), command.operands.end(), [](const Operand& operand) {
    const Array* array = operand.array();
    if (array == nullptr) return false;
    const auto bytes = static_cast<int64_t>(array->allocation_bytes());
    return array->size() >= kNarrowLimit || bytes >= kNarrowLimit * itemsize(array->dtype());
  });
}

}  // namespace

void Geometry::add_divisor(int64_t value) {
  const Divisor divisor(value);
  numbers.insert(numbers.end(), {value, divisor.multiplier, divisor.shift});
}

int most_operands(const Tuning& tuning) {
  return static_cast<int>(tuning.parameter_bytes / kArgumentBytes - kEngineArguments);
}

int fastest_axis(const Dims& shape, const Dims& strides) {
  int fastest = -1;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) continue;
    if (strides[axis] == 0) return -1;
    if (fastest < 0 || std::abs(strides[axis]) <= std::abs(strides[fastest])) fastest = axis;
  }
  return fastest;
}

Plan::Plan(const KernelCommand& command, const Tuning& tuning, const Summation* order)
    : command(&command), wide(needs_wide_index(command)) {
  const int count = static_cast<int>(command.operands.size());
  outer.shape = command.shape;
  outer.strides.reserve(count);
  for (int n = 0; n < count; ++n) {
    outer.strides.push_back(is_broadcast_array(command, n)
                                ? broadcast_strides(*command.operands[n].array(), command.shape)
                                : Dims::filled(command.shape.size(), 0));
  }
  if (is_reduction()) {
    plan_reduction(*this, tuning, order);
  } else if (command.body->core) {
    plan_core(*this, tuning);
  } else {
    outer.select(in_memory_order(Dims::range(0, outer.shape.size()), *this));
    outer.merge_axes();
    if (!plan_tiles(*this, tuning)) plan_map(*this, tuning);
  }

  access.reserve(count);
  int slots = count;
  for (int n = 0; n < count; ++n) {
    const bool crossed = form == Form::kMapTiles && is_crossed(*this, n, outer.shape.size() - 2);
    access.push_back(crossed ? Access::kCrossed : access_of(*this, n));
    // A complex128 takes two, and may need one of padding.
    if (access[n] == Access::kScalar && command.operands[n].dtype() == Dtype::kComplex128)
      slots += 2;
  }
  int number_bytes = 0;
  visit_numbers(*this, Stage{}, [&](NumberName, int64_t) { number_bytes += wide ? 8 : 4; });
  argument_bytes = (slots + 2) * kArgumentBytes + number_bytes;  // a fault record, and padding
  spilled = (slots + kEngineArguments) * kArgumentBytes + number_bytes > tuning.parameter_bytes;
}

int64_t Plan::units() const {
  const int64_t row = outer.shape.back();
  return outer.shape.product() / row * ceil_divide(row, outputs_at_once());
}

std::string Plan::key() const {
  std::string key;
  key.reserve(command->body->name.size() + 12 + 3 * access.size());
  key += command->body->name;
  const auto add = [&](auto... values) { ((key += static_cast<char>(values)), ...); };
  add(0, form, outer.shape.size(), inner.shape.size(), width, row_end, wide, summation.by_rows,
      log2_ceil(tile_down), log2_ceil(tile_across));
  for (size_t n = 0; n < access.size(); ++n) {
    add(access[n]);
    if (access[n] != Access::kScalar) add(command->operands[n].dtype());
    if (access[n] == Access::kRaw) add(command->operands[n].array()->ndim());
  }
  return key;
}

}  // namespace clarray::engine
