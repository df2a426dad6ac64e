#include "runtime/allocation.h"

#include <algorithm>

#include "clarray/error.h"
#include "runtime/context.h"
#include "runtime/fork.h"

namespace clarray::runtime {

Allocation::Allocation(int device, uint64_t bytes)
    : device_(device),
      pool_(Context::of(device).pool()),
      bytes_(bytes),
      block_bytes_(pool_.block_bytes(bytes)) {}

Allocation::Allocation(int device, std::unique_ptr<Block> imported)
    : device_(device),
      pool_(Context::of(device).pool()),
      bytes_(imported->bytes),
      block_bytes_(0),
      block_(std::move(imported)) {}

Allocation::~Allocation() {
  if (is_forked()) {  // their locks may have been held at the fork
    static_cast<void>(block_.release());
    static_cast<void>(sharing.release());
  }
  free_block();
}

// Addresses start above any that a host pointer can have, and are never used twice.
uint64_t Allocation::address() {
  constexpr uint64_t kGap = 512;
  static std::atomic<uint64_t> next{uint64_t{1} << 62};
  if (uint64_t none = 0; bytes_ > 0 && address_ == none) {
    address_.compare_exchange_strong(none, next.fetch_add(std::max(bytes_, block_bytes_) + kGap));
  }
  return address_;
}

void Allocation::reserve() {
  if (bytes_ == 0 || pool_.reserve(block_bytes_)) return;
  Context::of(device_).reclaim_memory();
  if (!pool_.reserve(block_bytes_)) pool_.fail_to_allocate(bytes_);
}

void Allocation::hold() {
  if (holders_++ == 0 && !is_deferred_) reserve();
}

void Allocation::end_deferral(bool checks_limit) {
  if (!is_deferred_) return;
  checks_limit ? reserve() : static_cast<void>(pool_.reserve(block_bytes_, block_bytes_));
  is_deferred_ = false;
}

void Allocation::let_go() noexcept {
  const int left = --holders_;
  if (left == 0 && !is_shelved_ && !is_deferred_) pool_.release(block_bytes_);
  if (left > 0 && left == source_holders_) pool_.orphans.add(weak_from_this());
}

void Allocation::shelve() {
  is_shelved_ = true;
  pool_.release(block_bytes_);
}

bool Allocation::unshelve(uint64_t releasing) {
  is_shelved_ = !pool_.reserve(block_bytes_, releasing);
  return !is_shelved_;
}

void Allocation::free_block() {
  if (block_) pool_.give_back(std::move(block_));
  host_copy = std::vector<std::byte>();
}

cl_mem Allocation::buffer() const { return block_ ? block_->buffer.get() : nullptr; }

void Allocation::take_block_from(Allocation& donor) { set_block(std::move(donor.block_)); }

void Allocation::set_block(std::unique_ptr<Block> block) {
  free_block();
  block_ = std::move(block);
  if (block_ && block_->is_lent()) block_->borrower = weak_from_this();
}

Hold::Hold(std::shared_ptr<Allocation> allocation, bool is_for_source)
    : is_for_source_(is_for_source) {
  int holders = allocation->holders_;
  while (holders > 0 && !allocation->holders_.compare_exchange_weak(holders, holders + 1)) {
  }
  if (holders == 0) return;
  if (is_for_source) ++allocation->source_holders_;
  allocation_ = std::move(allocation);
}

Hold::~Hold() {
  if (!allocation_) return;
  if (is_for_source_) --allocation_->source_holders_;
  allocation_->let_go();
}

}  // namespace clarray::runtime
