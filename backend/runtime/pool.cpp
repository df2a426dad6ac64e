#include "runtime/pool.h"

#include <algorithm>
#include <atomic>

#include "runtime/fail.h"
#include "runtime/status.h"

namespace clarray::runtime {
namespace {

constexpr uint64_t kGranule = 512;

// Eight classes to each doubling, so at most an eighth of a block is wasted.
uint64_t size_class(uint64_t bytes) {
  uint64_t step = kGranule;
  while (step * 16 < bytes) step *= 2;
  return (bytes + step - 1) / step * step;
}

// Addresses start above any that a host pointer can have, and are never used twice.
uint64_t reserve_addresses(uint64_t bytes) {
  static std::atomic<uint64_t> next{uint64_t{1} << 62};
  return next.fetch_add(bytes + kGranule);
}

}  // namespace

std::unique_ptr<Block> Pool::take(uint64_t bytes) {
  const uint64_t largest = device_.max_allocation / kGranule * kGranule;
  if (bytes > largest) {
    fail<OutOfMemoryError>(
        "cannot allocate {} bytes: {} allows at most {} bytes in one array; use smaller arrays or "
        "batches",
        bytes, device_.name, largest);
  }
  const uint64_t rounded = std::min(size_class(bytes), largest);
  const std::lock_guard lock(mutex_);
  std::unique_ptr<Block> block;
  if (const auto found = cached_.find(rounded); found != cached_.end() && !found->second.empty()) {
    block = std::move(found->second.back());
    found->second.pop_back();
    usage_.cached -= rounded;
  } else {
    block = create(rounded);
  }
  usage_.used += rounded;
  return block;
}

std::unique_ptr<Block> Pool::create(uint64_t bytes) {
  // Drivers allocate lazily and fail late, so keep the cache well clear of the device's limit.
  if (usage_.used + usage_.cached + bytes > device_.memory / 4 * 3) drop_cached();

  auto block = std::make_unique<Block>();
  cl_int status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
  const auto attempt = [&] {
    block->buffer = cl::Buffer(context_, CL_MEM_READ_WRITE, bytes, nullptr, &status);
  };
  if (usage_.used + bytes <= device_.memory) {
    attempt();
    if (is_out_of_memory(status)) {
      drop_cached();
      attempt();
    }
  }
  if (is_out_of_memory(status)) {
    fail<OutOfMemoryError>(
        "cannot allocate {} bytes: arrays already hold {} of the {} bytes on {}; use smaller "
        "arrays or batches",
        bytes, usage_.used, device_.memory, device_.name);
  }
  check(status, "clCreateBuffer");
  block->bytes = bytes;
  block->address = reserve_addresses(bytes);
  return block;
}

void Pool::give_back(std::unique_ptr<Block> block) {
  const std::lock_guard lock(mutex_);
  const uint64_t bytes = block->bytes;
  usage_.used -= bytes;
  usage_.cached += bytes;
  cached_[bytes].push_back(std::move(block));
}

void Pool::drop_cached() {
  cached_.clear();
  usage_.cached = 0;
}

void Pool::trim() {
  const std::lock_guard lock(mutex_);
  drop_cached();
}

PoolUsage Pool::usage() {
  const std::lock_guard lock(mutex_);
  return usage_;
}

}  // namespace clarray::runtime
