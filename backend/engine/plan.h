// How a command maps onto a kernel: its simplified layout, and the numbers that the kernel takes.
#pragma once

#include <string>
#include <vector>

#include "array/layout.h"
#include "engine/command.h"
#include "engine/tuning.h"

namespace clarray::engine {

// How a kernel reaches an operand as it steps along the last axis of its loop.
enum class Access : uint8_t {
  kScalar,
  kRaw,
  kUnit,     // consecutive elements, aligned for vector loads if the plan has a width
  kSplat,    // the same element
  kStrided,  // any other stride
};

constexpr bool is_located(Access access) { return access >= Access::kUnit; }

// The outputs of one work-item in kernels/reduce_columns.cl.
inline constexpr int64_t kColumnTile = 512;

struct Plan {
  Plan(const KernelCommand& command, const Tuning& tuning, size_t parameter_bytes);

  bool is_reduction() const { return command.reduced.has_value(); }

  // The axes that vector loads run along.
  const Layout& loop() const { return is_reduction() ? inner : outer; }

  // Equal for plans that generate the same source. It holds no sizes and no scalar values.
  std::string key() const;

  const KernelCommand& command;
  Layout outer;  // the elements, or a reduction's outputs; strides for every operand
  Layout inner;  // a reduction's reduced axes
  std::vector<Access> access;
  int width = 1;                 // elements that a work-item takes at once
  bool wide = false;             // indices need 64 bits
  bool in_column_tiles = false;  // the reduction takes kernels/reduce_columns.cl
  bool spilled = false;  // the numbers are too many for a kernel argument, and go in a buffer
};

// One pass of a reduction. The first reads the inputs, and any others read partial results.
// kernels/reduce.cl explains each field.
struct Stage {
  int64_t terms, chunk, splits;
  int64_t lanes, lane_shift, slot_shift, tiles;
  int64_t from_partials, by_rows;
  int64_t first_group;  // of this launch; an elementwise kernel takes this field alone
};

// The name of one of a kernel's numbers: `label`, then each subscript that is not negative.
struct NumberName {
  const char* label;
  int first = -1, second = -1;
};

// For clarray_divide in kernels/prelude.cl (Granlund and Montgomery's method).
struct Divisor {
  explicit Divisor(int64_t value);

  int64_t multiplier = 0, shift = 0;
};

// Calls `visit(NumberName, int64_t)` on each number that the kernel takes. The code generator reads
// the names and the launcher the values, so the two cannot disagree.
template <typename Visit>
void visit_numbers(const Plan& plan, const Stage& stage, Visit visit) {
  const auto visit_space = [&](const Layout& space, const char* const(&labels)[5]) {
    visit({labels[0]}, space.shape.product());
    for (int axis = 1; axis < space.shape.size(); ++axis) {
      const Divisor divisor(plan.wide ? 1 : space.shape[axis]);
      visit({labels[1], axis}, space.shape[axis]);
      visit({labels[2], axis}, divisor.multiplier);
      visit({labels[3], axis}, divisor.shift);
    }
    for (int n = 0; n < static_cast<int>(plan.access.size()); ++n) {
      if (!is_located(plan.access[n])) continue;
      for (int axis = 0; axis < space.shape.size(); ++axis) {
        visit({labels[4], n, axis}, space.strides[n][axis]);
      }
    }
  };
  visit_space(plan.outer,
              {"outer_size", "outer_extent", "outer_multiplier", "outer_shift", "outer_stride"});

  for (int n = 0; n < static_cast<int>(plan.access.size()); ++n) {
    const Array* array = plan.command.operands[n].array();
    if (array == nullptr) continue;
    visit({"offset", n}, array->offset());
    if (plan.access[n] != Access::kRaw) continue;
    int entry = 0;
    visit({"raw", n, entry++}, array->size());
    for (const int64_t length : array->shape()) visit({"raw", n, entry++}, length);
    for (const int64_t stride : array->strides()) visit({"raw", n, entry++}, stride);
  }

  visit({"first_group"}, stage.first_group);
  if (!plan.is_reduction()) return;
  visit_space(plan.inner,
              {"inner_size", "inner_extent", "inner_multiplier", "inner_shift", "inner_stride"});
  visit({"terms"}, stage.terms);
  visit({"chunk"}, stage.chunk);
  visit({"splits"}, stage.splits);
  visit({"lanes"}, stage.lanes);
  visit({"lane_shift"}, stage.lane_shift);
  visit({"slot_shift"}, stage.slot_shift);
  visit({"tiles"}, stage.tiles);
  visit({"from_partials"}, stage.from_partials);
  visit({"by_rows"}, stage.by_rows);
}

// The work-groups that an elementwise plan needs.
int64_t map_groups(const Plan& plan, const Tuning& tuning, int64_t group_size);

// The passes of a reduction, for work-groups of `group_size`, a power of two.
std::vector<Stage> plan_stages(const Plan& plan, const Tuning& tuning, int64_t group_size);
int64_t reduce_groups(const Stage& stage, const Tuning& tuning, int64_t group_size);

// The work of a whole command, in the steps of Tuning::steps_per_launch.
double estimate_steps(const Plan& plan);

// How many of a pass's work-groups, which take `steps` in all, one launch may have.
int64_t groups_per_launch(const Plan& plan, const Tuning& tuning, int64_t groups,
                          int64_t group_size, double steps);

constexpr int64_t ceil_divide(int64_t a, int64_t b) { return (a + b - 1) / b; }

}  // namespace clarray::engine
