#include "runtime/allocation.h"

#include "clarray/error.h"
#include "runtime/context.h"
#include "runtime/fork.h"

namespace clarray::runtime {

Allocation::Allocation(int device, uint64_t bytes)
    : device_(device), bytes_(bytes), pool_(Context::of(device).pool()) {
  if (bytes == 0) return;
  try {
    block_ = pool_.take(bytes);
  } catch (const OutOfMemoryError&) {
    Context& context = Context::of(device);
    if (bytes > context.info().max_allocation) throw;
    context.reclaim_memory();
    block_ = pool_.take(bytes);
  }
}

Allocation::~Allocation() {
  if (is_forked())
    static_cast<void>(block_.release());  // the pool may have been locked at the fork
  if (block_) pool_.give_back(std::move(block_));
}

cl_mem Allocation::buffer() const { return block_ ? block_->buffer.get() : nullptr; }

uint64_t Allocation::address() const { return block_ ? block_->address : 0; }

}  // namespace clarray::runtime
