// Trades a little work for much memory. A training step keeps its activations from the forward pass
// to the backward one. Those that are cheap for their size are dropped before the peak, and made
// again after it by copies of the same commands, which give the same bits.
#pragma once

#include "engine/capture/trace.h"
#include "engine/tuning.h"

namespace clarray::engine {

// It may add steps and temporaries. The trace must have no dead steps. `capacity` is the pool's.
void recompute_to_save_memory(Trace& trace, const Tuning& tuning, uint64_t capacity);

}  // namespace clarray::engine
