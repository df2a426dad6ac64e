#include "runtime/allocation.h"

#include "runtime/context.h"

namespace clarray::runtime {

Allocation::Allocation(int device, uint64_t bytes)
    : device_(device), bytes_(bytes), pool_(Context::of(device).pool()) {
  if (bytes > 0) block_ = pool_.take(bytes);
}

Allocation::~Allocation() {
  if (block_) pool_.give_back(std::move(block_));
}

cl_mem Allocation::buffer() const { return block_ ? block_->buffer.get() : nullptr; }

uint64_t Allocation::address() const { return block_ ? block_->address : 0; }

}  // namespace clarray::runtime
