// Gives arrays their blocks, and moves those that have borrowed one (runtime/pool.h). These need
// the engine's lock.
#pragma once

#include "runtime/allocation.h"
#include "runtime/pool.h"
#include "runtime/queue.h"

namespace clarray::engine {

// Other arrays may move, so place all of a command's before claiming any.
void place(runtime::Allocation& allocation, runtime::Queue& queue, runtime::Pool& pool);

// For an array that is to be mapped, and so cannot move later.
void place_without_loan(runtime::Allocation& allocation, runtime::Queue& queue,
                        runtime::Pool& pool);

// Moves every borrower to a block of its own size. Returns whether there was one.
bool call_in_loans(runtime::Pool& pool, runtime::Queue& queue);

// Makes `queue` wait for the memory's last use, and gives its buffer.
cl_mem claim(runtime::Allocation& allocation, runtime::Queue& queue);
cl_mem claim(runtime::Block* block, runtime::Queue& queue);

// Throws ValueError if the host has the memory mapped.
void refuse_if_mapped(const runtime::Allocation& allocation);

}  // namespace clarray::engine
