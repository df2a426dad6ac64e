#include "runtime/pool.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "runtime/fail.h"
#include "runtime/queue.h"
#include "runtime/status.h"

namespace clarray::runtime {
namespace {

constexpr uint64_t kGranule = 512;

// With its cache, the pool holds at most this many times what arrays have ever held at once, unless
// that is less than kAlwaysCached. Sizes that keep changing would otherwise fill every class.
constexpr uint64_t kPeaksHeld = 3;
constexpr uint64_t kAlwaysCached = uint64_t{64} << 20;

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

uint64_t limit_from_environment(uint64_t memory) {
  const char* setting = std::getenv("CUPY_GPU_MEMORY_LIMIT");
  if (setting == nullptr || *setting == '\0') return 0;
  char* end = nullptr;
  const double number = std::strtod(setting, &end);
  const std::string_view unit = end;
  if (end == setting || !(number >= 0) || !(unit.empty() || (unit == "%" && number <= 100))) {
    fail<ValueError>("CUPY_GPU_MEMORY_LIMIT must be a number of bytes or a percentage, not {}",
                     setting);
  }
  const auto whole = static_cast<double>(memory);
  return static_cast<uint64_t>(unit.empty() ? std::min(number, whole) : whole * number / 100);
}

}  // namespace

cl_int Block::unmap() {
  const cl_int status = last_queue->handle().enqueueUnmapMemObject(buffer, mapped);
  if (status == CL_SUCCESS) mapped = nullptr;
  return status;
}

Pool::Pool(cl::Context context, const DeviceInfo& device)
    : context_(std::move(context)), device_(device) {
  usage_.limit = limit_from_environment(device.memory);
}

std::unique_ptr<Block> Pool::take(uint64_t bytes) {
  const uint64_t largest = device_.max_allocation / kGranule * kGranule;
  if (bytes > largest) {
    fail<OutOfMemoryError>(
        "cannot allocate {} bytes: {} allows at most {} bytes in one array; use smaller arrays or "
        "batches",
        bytes, device_.name, largest);
  }
  const uint64_t rounded = std::min(size_class(bytes), largest);
  std::unique_lock lock(mutex_);
  std::unique_ptr<Block> block;
  if (const auto found = cached_.find(rounded); found != cached_.end() && !found->second.empty()) {
    block = std::move(found->second.back());
    found->second.pop_back();
    usage_.cached -= rounded;
    --usage_.cached_blocks;
  } else if (usage_.used + rounded <= capacity()) {
    block = create(rounded);
  }
  if (!block) {
    lock.unlock();
    fail_for_room(fmt::format("cannot allocate {} bytes", bytes));
  }
  usage_.used += rounded;
  peak_used_ = std::max(peak_used_, usage_.used);
  return block;
}

uint64_t Pool::capacity() const {
  return usage_.limit > 0 ? std::min(usage_.limit, device_.memory) : device_.memory;
}

// Null if the driver has no room.
std::unique_ptr<Block> Pool::create(uint64_t bytes) {
  // Drivers allocate lazily and fail late, so the cache keeps well clear of the device's size.
  const uint64_t peak = std::max(peak_used_, usage_.used + bytes);
  const uint64_t most =
      std::min({capacity(), device_.memory / 4 * 3, std::max(kPeaksHeld * peak, kAlwaysCached)});
  evict_down_to(most - std::min(most, bytes));

  // The flag puts the buffer where the host can map it without a copy.
  const cl_mem_flags flags =
      CL_MEM_READ_WRITE | (device_.unified_memory ? CL_MEM_ALLOC_HOST_PTR : 0);
  auto block = std::make_unique<Block>();
  cl_int status = CL_SUCCESS;
  block->buffer = cl::Buffer(context_, flags, bytes, nullptr, &status);
  if (is_out_of_memory(status) || status == CL_OUT_OF_RESOURCES) return nullptr;
  check(status, "clCreateBuffer");
  block->bytes = bytes;
  block->address = reserve_addresses(bytes);
  return block;
}

void Pool::give_back(std::unique_ptr<Block> block) {
  const std::lock_guard lock(mutex_);
  const uint64_t bytes = block->bytes;
  block->freed_at = ++frees_;
  cached_[bytes].push_back(std::move(block));
  usage_.used -= bytes;
  usage_.cached += bytes;
  ++usage_.cached_blocks;
  if (usage_.limit > 0) evict_down_to(usage_.limit);  // it may have been lowered meanwhile
}

void Pool::evict_down_to(uint64_t total) {
  const auto age = [&](const auto& entry) {
    return entry.second.empty() ? 0 : frees_ + 1 - entry.second.front()->freed_at;
  };
  while (usage_.cached > 0 && usage_.used + usage_.cached > total) {
    const auto oldest = std::max_element(cached_.begin(), cached_.end(),
                                         [&](auto& a, auto& b) { return age(a) < age(b); });
    oldest->second.pop_front();
    usage_.cached -= oldest->first;
    --usage_.cached_blocks;
  }
}

void Pool::trim() {
  const std::lock_guard lock(mutex_);
  evict_down_to(0);
}

void Pool::set_limit(uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  usage_.limit = bytes;
  evict_down_to(capacity());
}

PoolUsage Pool::usage() {
  const std::lock_guard lock(mutex_);
  return usage_;
}

void Pool::fail_for_room(const std::string& what) {
  const PoolUsage now = usage();
  fail<OutOfMemoryError>(
      "{}: arrays hold {} of the {} bytes on {}{}; use smaller arrays or batches, or close other "
      "programs that use the device",
      what, now.used, device_.memory, device_.name,
      now.limit > 0 ? fmt::format(", and the pool's limit is {}", now.limit) : "");
}

}  // namespace clarray::runtime
