#include "runtime/pool.h"

#include <algorithm>
#include <cstdlib>

#include "runtime/allocation.h"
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

// From this size on, arrays borrow. The pool then keeps within one part in eight of its peak, by
// dropping blocks that a new one can stand in for.
constexpr uint64_t kLargeBytes = uint64_t{1} << 20;
constexpr uint64_t kSlackParts = 8;

thread_local uint64_t created_bytes = 0;

// Eight classes to each doubling, so at most an eighth of a block is wasted. Since large classes
// share their blocks, there can be 32 of those.
uint64_t size_class(uint64_t bytes) {
  uint64_t step = kGranule;
  while (step * (bytes > kLargeBytes ? 64 : 16) < bytes) step *= 2;
  return (bytes + step - 1) / step * step;
}

uint64_t usually_held(uint64_t peak) { return std::max(peak + peak / kSlackParts, kAlwaysCached); }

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

bool Pool::reserve(uint64_t bytes, uint64_t releasing) {
  const uint64_t reserved = (reserved_ += bytes) - releasing;
  if (bytes > releasing && reserved > capacity()) {
    release(bytes);
    return false;
  }
  raise_to(peak_reserved_, reserved);
  return true;
}

// While any block is lent, a quarter of the device is free, so that a borrower can always move.
bool Pool::has_room_for_loans(uint64_t more_bytes) const {
  return taken_ + more_bytes <= capacity() / 4 * 3;
}

bool Pool::may_lend(uint64_t bytes) const {
  return bytes <= capacity() / 4 && has_room_for_loans(bytes);
}

Pool::Cache::iterator Pool::find_cached(uint64_t bytes, uint64_t most_bytes) {
  for (auto found = cached_.lower_bound(bytes); found != cached_.end(); ++found) {
    const uint64_t size = found->first;
    if (size > bytes && (bytes < kLargeBytes || size > most_bytes || !may_lend(size))) break;
    if (!found->second.empty()) return found;
  }
  return cached_.end();
}

std::unique_ptr<Block> Pool::take(uint64_t bytes, uint64_t most_bytes) {
  const std::lock_guard lock(mutex_);
  std::unique_ptr<Block> block;
  if (const auto found = find_cached(bytes, most_bytes); found != cached_.end()) {
    block = std::move(found->second.back());
    found->second.pop_back();
    cached_bytes_ -= block->bytes;
    --cached_blocks_;
  } else if (taken_ + bytes <= device_.memory) {
    block = create(bytes);
  }
  return hand_out(std::move(block), bytes);
}

std::unique_ptr<Block> Pool::take_new(uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  const uint64_t most = std::min(most_held(peak_reserved_), usually_held(peak_reserved_));
  if (is_crowded || taken_ + cached_bytes_ + bytes > most) return nullptr;
  return hand_out(create(bytes), bytes);
}

std::unique_ptr<Block> Pool::hand_out(std::unique_ptr<Block> block, uint64_t bytes) {
  if (!block) return nullptr;
  taken_ += block->bytes;
  wanted_ += block->wanted_bytes = bytes;
  if (block->is_lent()) lent_.insert(block.get());
  return block;
}

// Of the arrays below a size that have borrowed a block of at least another. Those that it looks at
// must outlive the lock, since the last reference to one gives its block back.
std::shared_ptr<Allocation> Pool::least_borrower(uint64_t least_block, uint64_t below) {
  std::vector<std::shared_ptr<Allocation>> borrowers;
  const std::lock_guard lock(mutex_);
  std::shared_ptr<Allocation> least;
  for (const Block* block : lent_) {
    if (block->bytes < least_block || block->wanted_bytes >= below) continue;
    const std::shared_ptr<Allocation>& borrower = borrowers.emplace_back(block->borrower.lock());
    if (!borrower) continue;
    least = borrower;
    below = block->wanted_bytes;
  }
  return least;
}

std::shared_ptr<Allocation> Pool::any_borrower() { return least_borrower(0, UINT64_MAX); }

std::shared_ptr<Allocation> Pool::borrower_in_way_of(uint64_t bytes) {
  if (wanted_ == taken_) return nullptr;
  return has_room_for_loans(bytes) ? smaller_borrower(bytes) : any_borrower();
}

std::shared_ptr<Allocation> Pool::smaller_borrower(uint64_t bytes) {
  if (bytes < kLargeBytes) return nullptr;
  {
    const std::lock_guard lock(mutex_);
    if (find_cached(bytes, UINT64_MAX) != cached_.end()) return nullptr;
  }
  return least_borrower(bytes, bytes);
}

uint64_t Pool::capacity() const {
  const uint64_t limit = limit_;
  return limit > 0 ? std::min(limit, device_.memory) : device_.memory;
}

// Drivers allocate lazily and fail late, so the cache keeps well clear of the device's size.
uint64_t Pool::most_held(uint64_t peak) const {
  return std::min({capacity(), device_.memory / 4 * 3, std::max(kPeaksHeld * peak, kAlwaysCached)});
}

uint64_t Pool::spare_bytes() const {
  const uint64_t peak = peak_reserved_;
  const uint64_t most = std::min(peak + peak / kSpareParts, capacity());
  return most - std::min<uint64_t>(most, wanted_);
}

void Pool::note_flush() { raise_to(proven_, peak_reserved_); }

// Null if the driver has no room.
std::unique_ptr<Block> Pool::create(uint64_t bytes) {
  const uint64_t peak = std::max<uint64_t>(peak_reserved_, wanted_ + bytes);
  const uint64_t most = most_held(peak);
  if (may_lend(bytes)) evict_smaller_than(bytes, usually_held(peak) - bytes);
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
  created_bytes += bytes;
  return block;
}

void Pool::give_back(std::unique_ptr<Block> block) {
  if (block->kind == Block::kImported) return;
  const std::lock_guard lock(mutex_);
  const uint64_t bytes = block->bytes;
  if (block->is_lent()) lent_.erase(block.get());
  block->borrower.reset();
  wanted_ -= block->wanted_bytes;
  taken_ -= bytes;
  if (block->kind == Block::kExported) return;
  block->freed_at = ++frees_;
  cached_[bytes].push_back(std::move(block));
  cached_bytes_ += bytes;
  ++cached_blocks_;
  if (limit_ > 0) evict_down_to(limit_);  // it may have been lowered meanwhile
}

void Pool::evict_down_to(uint64_t total) {
  const auto age = [&](const auto& entry) {
    return entry.second.empty() ? 0 : frees_ + 1 - entry.second.front()->freed_at;
  };
  while (cached_bytes_ > 0 && taken_ + cached_bytes_ > total) {
    evict_oldest(std::max_element(cached_.begin(), cached_.end(),
                                  [&](auto& a, auto& b) { return age(a) < age(b); }));
  }
}

// Large ones only, and the largest first.
void Pool::evict_smaller_than(uint64_t bytes, uint64_t total) {
  for (auto blocks = cached_.lower_bound(bytes); blocks != cached_.begin();) {
    if ((--blocks)->first < kLargeBytes) return;
    while (!blocks->second.empty() && taken_ + cached_bytes_ > total) evict_oldest(blocks);
  }
}

void Pool::evict_oldest(Cache::iterator blocks) {
  blocks->second.pop_front();
  cached_bytes_ -= blocks->first;
  --cached_blocks_;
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

uint64_t Pool::created_by_this_thread() { return created_bytes; }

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
