// Follows device memory through a schedule, before any of it runs.
#pragma once

#include <cstdint>

#include "engine/graph.h"
#include "engine/launch.h"

namespace clarray::engine {

// Lets new outputs take over the blocks of inputs that die in the same job, and gives the most
// bytes that the launches then need at once, beyond what is in use now.
uint64_t plan_memory(const Graph& graph, const Launches& launches);

}  // namespace clarray::engine
