// Kernels that share out their own work, as scans and sorts do: see kernels/grid.cl.
#pragma once

#include "ops/builtin.h"

namespace clarray::ops {

// The work-groups of such a kernel.
struct Team {
  int size;          // a power of two
  bool cooperative;  // a group takes each task; otherwise one work-item does, with no barriers
};

// Calls `work` with the device's usual team, and from the start again with smaller ones for as long
// as the driver refuses its kernels. The device remembers the answer for this `family` of kernels.
void with_team(int device, const std::string& family, const std::function<void(Team)>& work);

// As `builtin_body`, where GROUP is the team's size. The parameters are all raw, and the body is
//
//   void NAME(pointers..., clarray_index task, [__local LOCAL(shared)* shared,] site)
//
// with no layouts. A cooperative one defines LOCAL(shared), the type of its local memory.
const engine::BodyPtr& grid_body(const std::string& name, Team team,
                                 const std::function<Recipe()>& recipe);

// The arrays are C-contiguous. One that this launch does not touch may be empty.
void run_grid(std::string_view op, const engine::BodyPtr& body, Team team, int64_t tasks,
              std::initializer_list<Array> arrays, engine::Geometry geometry);

}  // namespace clarray::ops
