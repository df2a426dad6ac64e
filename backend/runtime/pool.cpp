#include "runtime/pool.h"

#include <algorithm>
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

// Blocks in use may pass the peak of reservations by one part in this many.
constexpr uint64_t kSpareParts = 32;

// Eight classes to each doubling, so at most an eighth of a block is wasted.
uint64_t size_class(uint64_t bytes) {
  uint64_t step = kGranule;
  while (step * 16 < bytes) step *= 2;
  return (bytes + step - 1) / step * step;
}

void raise_to(std::atomic<uint64_t>& peak, uint64_t value) {
  uint64_t seen = peak;
  while (seen < value && !peak.compare_exchange_weak(seen, value)) {
  }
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
    : context_(std::move(context)),
      device_(device),
      limit_(limit_from_environment(device.memory)) {}

uint64_t Pool::block_bytes(uint64_t bytes) const {
  const uint64_t largest = device_.max_allocation / kGranule * kGranule;
  if (bytes > largest) {
    fail<OutOfMemoryError>(
        "cannot allocate {} bytes: {} allows at most {} bytes in one array; use smaller arrays or "
        "batches",
        bytes, device_.name, largest);
  }
  return std::min(size_class(bytes), largest);
}

bool Pool::reserve(uint64_t bytes) {
  const uint64_t reserved = reserved_ += bytes;
  if (reserved > capacity()) {
    release(bytes);
    return false;
  }
  raise_to(peak_reserved_, reserved);
  return true;
}

std::unique_ptr<Block> Pool::take(uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  std::unique_ptr<Block> block;
  if (const auto found = cached_.find(bytes); found != cached_.end() && !found->second.empty()) {
    block = std::move(found->second.back());
    found->second.pop_back();
    cached_bytes_ -= bytes;
    --cached_blocks_;
  } else if (taken_ + bytes <= device_.memory) {
    block = create(bytes);
  }
  if (block) taken_ += bytes;
  return block;
}

uint64_t Pool::capacity() const {
  const uint64_t limit = limit_;
  return limit > 0 ? std::min(limit, device_.memory) : device_.memory;
}

uint64_t Pool::spare_bytes() const {
  const uint64_t peak = peak_reserved_;
  const uint64_t most = std::min(peak + peak / kSpareParts, capacity());
  return most - std::min<uint64_t>(most, taken_);
}

void Pool::note_flush() { raise_to(proven_, peak_reserved_); }

// Null if the driver has no room.
std::unique_ptr<Block> Pool::create(uint64_t bytes) {
  // Drivers allocate lazily and fail late, so the cache keeps well clear of the device's size.
  const uint64_t peak = std::max<uint64_t>(peak_reserved_, taken_ + bytes);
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
  return block;
}

void Pool::give_back(std::unique_ptr<Block> block) {
  const std::lock_guard lock(mutex_);
  const uint64_t bytes = block->bytes;
  block->freed_at = ++frees_;
  cached_[bytes].push_back(std::move(block));
  taken_ -= bytes;
  cached_bytes_ += bytes;
  ++cached_blocks_;
  if (limit_ > 0) evict_down_to(limit_);  // it may have been lowered meanwhile
}

void Pool::evict_down_to(uint64_t total) {
  const auto age = [&](const auto& entry) {
    return entry.second.empty() ? 0 : frees_ + 1 - entry.second.front()->freed_at;
  };
  while (cached_bytes_ > 0 && taken_ + cached_bytes_ > total) {
    const auto oldest = std::max_element(cached_.begin(), cached_.end(),
                                         [&](auto& a, auto& b) { return age(a) < age(b); });
    oldest->second.pop_front();
    cached_bytes_ -= oldest->first;
    --cached_blocks_;
  }
}

void Pool::trim() {
  const std::lock_guard lock(mutex_);
  evict_down_to(0);
  peak_reserved_ = reserved_.load();
  proven_ = std::min(proven_, peak_reserved_).load();
}

void Pool::set_limit(uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  limit_ = bytes;
  evict_down_to(capacity());
}

// An array that has no block yet counts as having one from the cache.
PoolUsage Pool::usage() {
  const std::lock_guard lock(mutex_);
  const uint64_t used = reserved_, total = taken_ + cached_bytes_;
  const uint64_t cached = total - std::min(total, used);
  return {used, cached, cached > 0 ? cached_blocks_ : 0, limit_};
}

void Pool::fail_to_allocate(uint64_t bytes) {
  fail_for_room(fmt::format("cannot allocate {} bytes", bytes));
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
