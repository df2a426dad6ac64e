// How a plan's work is shared out: among passes, launches, work-groups and work-items.
#pragma once

#include <vector>

#include "engine/plan.h"

namespace clarray::engine {

// The totals that one work-item keeps in kernels/reduce_rows.cl and in kernels/reduce_columns.cl.
inline constexpr int64_t kMostRowLanes = 256;
int64_t column_tile(const Plan& plan);

// One pass of a kernel. A map has one. A reduction's first reads the inputs, and any others read
// partial results; kernels/reduce.cl explains their fields.
struct Stage {
  int64_t groups;
  int64_t first_group;  // of the launch at hand
  int64_t terms, chunk, splits;
  int64_t lanes, lane_shift, slot_shift, tiles;
  int64_t from_partials;
};

// `group_size` is a power of two.
Stage first_stage(const Plan& plan, const Tuning& tuning, int64_t group_size);
Stage next_stage(const Plan& plan, const Tuning& tuning, int64_t group_size, const Stage& previous);

// Whether the first stage is the last, whatever the size of its groups.
bool takes_one_pass(const Plan& plan, const Tuning& tuning);

// The work of a whole command, in the steps of Tuning::steps_per_launch.
double estimate_steps(const KernelCommand& command);

// How many of a pass's work-groups, which take `steps` in all, one launch may have.
int64_t groups_per_launch(const Plan& plan, const Tuning& tuning, int64_t groups,
                          int64_t group_size, double steps);

}  // namespace clarray::engine
