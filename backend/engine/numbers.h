// The sizes, strides and offsets that a kernel takes, all in one argument.
#pragma once

#include "engine/plan.h"
#include "engine/stages.h"
#include "runtime/arithmetic.h"

namespace clarray::engine {

// The name of one of a kernel's numbers: `label`, then each subscript that is not negative.
struct NumberName {
  const char* label;
  int first = -1, second = -1;
};

// For clarray_divide in kernels/prelude.cl (Granlund and Montgomery's method), which needs them
// only for narrow indices.
struct Divisor {
  explicit Divisor(int64_t value) {
    if (value <= 1 || value > INT32_MAX) return;
    shift = log2_ceil(value);
    multiplier = (((int64_t{1} << shift) - value) << 32) / value + 1;
  }

  int64_t multiplier = 0, shift = 0;
};

// Whether an operand's access settles a stride, which the kernel then need not be told.
inline bool is_stride_fixed(const Plan& plan, const Layout& space, int n, int axis) {
  const Access access = plan.access[n];
  if (access == Access::kResult) return &space == &plan.inner;
  if (&space != &plan.loop()) return false;
  const bool has_any_stride = access == Access::kStrided || access == Access::kCrossed;
  return access == Access::kFlat || (axis == space.shape.size() - 1 && !has_any_stride);
}

// Calls `visit(NumberName, int64_t)` on each number. The code generator reads the names and the
// launcher the values, so the two cannot disagree.
template <typename Visit>
void visit_numbers(const Plan& plan, const Stage& stage, Visit visit) {
  const auto visit_divisor = [&](const char* const* labels, int axis, int64_t value) {
    const Divisor divisor(value);
    visit({labels[0], axis}, value);
    visit({labels[1], axis}, divisor.multiplier);
    visit({labels[2], axis}, divisor.shift);
  };
  const auto visit_space = [&](const Layout& space, const char* const(&labels)[5]) {
    visit({labels[0]}, space.shape.product());
    for (int axis = 1; axis < space.shape.size(); ++axis) {
      visit_divisor(labels + 1, axis, space.shape[axis]);
    }
    for (int n = 0; n < plan.operand_count(); ++n) {
      for (int axis = 0; axis < space.shape.size() && is_located(plan.access[n]); ++axis) {
        if (is_stride_fixed(plan, space, n, axis)) continue;
        visit({labels[4], n, axis}, space.strides[n][axis]);
      }
    }
  };
  visit({"first_group"}, stage.first_group);  // a batch finds it first
  visit_space(plan.outer,
              {"outer_size", "outer_extent", "outer_multiplier", "outer_shift", "outer_stride"});

  for (int n = 0; n < plan.operand_count(); ++n) {
    const Array* array = plan.command->operands[n].array();
    if (array == nullptr) continue;
    visit({"offset", n}, array->offset());
    if (plan.access[n] != Access::kRaw) continue;
    int entry = 0;
    visit({"raw", n, entry++}, array->size());
    for (const int64_t length : array->shape()) visit({"raw", n, entry++}, length);
    for (const int64_t stride : array->strides()) visit({"raw", n, entry++}, stride);
  }

  for (const int64_t value : plan.command->geometry.numbers) visit({"geometry"}, value);
  if (plan.form == Form::kMapRuns) visit({"chunk"}, stage.chunk);
  if (plan.form == Form::kMapTiles) {
    const int64_t rows = plan.outer.shape[plan.outer.shape.size() - 2];
    visit({"rows"}, rows);
    const char* const labels[] = {"tiles", "tiles_multiplier", "tiles_shift"};
    visit_divisor(labels, 0, ceil_divide(rows, plan.tile_down));
    visit_divisor(labels, 1, ceil_divide(plan.outer.shape.back(), plan.tile_across));
  }
  if (!plan.is_reduction()) return;
  visit_space(plan.inner,
              {"inner_size", "inner_extent", "inner_multiplier", "inner_shift", "inner_stride"});
  visit({"terms"}, stage.terms);
  visit({"chunk"}, stage.chunk);
  visit({"splits"}, stage.splits);
  visit({"lanes"}, stage.lanes);
  visit({"lane_bits"}, log2_ceil(stage.lanes));
  visit({"lane_shift"}, stage.lane_shift);
  visit({"slot_shift"}, stage.slot_shift);
  visit({"tiles"}, stage.tiles);
  visit({"from_partials"}, stage.from_partials);
  visit({"by_rows"}, plan.summation.by_rows);
}

}  // namespace clarray::engine
