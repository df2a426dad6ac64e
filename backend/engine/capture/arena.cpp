#include "engine/capture/arena.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <numeric>

namespace clarray::engine {
namespace {

// Fitting a tenant takes a look at all those before it, so only the largest are fitted.
constexpr size_t kMostFitted = 2048;

uint64_t padded(uint64_t bytes) {
  return (bytes + Arena::kAlignment - 1) / Arena::kAlignment * Arena::kAlignment;
}

class Packer {
 public:
  Packer(Arena& arena, const std::vector<Tenant>& tenants, uint64_t most_bytes)
      : arena_(arena), tenants_(tenants), most_bytes_(most_bytes) {}

  // In the first buffer with room, at the lowest offset that is free for all its life.
  void fit(size_t number) {
    const Tenant& tenant = tenants_[number];
    const uint64_t bytes = padded(tenant.bytes);
    for (size_t buffer = 0;; ++buffer) {
      if (buffer == fitted_.size()) add_buffer();
      uint64_t offset = 0;
      for (const auto& [start, other] : fitted_[buffer]) {
        if (other->last < tenant.first || other->first > tenant.last) continue;
        if (start >= offset + bytes) break;
        offset = std::max(offset, start + padded(other->bytes));
      }
      const uint64_t room = std::max(most_bytes_, arena_.buffer_bytes[buffer]);
      if (offset > 0 && (tenant.needs_origin || offset + bytes > room)) continue;
      fitted_[buffer].emplace(offset, &tenant);
      arena_.places[number] = occupy(buffer, offset, bytes);
      return;
    }
  }

  // In the place of an earlier one of its size, or else after all others. Take them by their
  // starts.
  void stack(size_t number) {
    const Tenant& tenant = tenants_[number];
    const uint64_t bytes = padded(tenant.bytes);
    auto& vacancies = stacked_[{bytes, tenant.needs_origin}];
    Arena::Place& place = arena_.places[number];
    if (!vacancies.empty() && vacancies.begin()->first < tenant.first) {
      place = vacancies.begin()->second;
      vacancies.erase(vacancies.begin());
    } else {
      if (tenant.needs_origin || arena_.buffer_bytes.back() + bytes > most_bytes_) add_buffer();
      place = occupy(fitted_.size() - 1, arena_.buffer_bytes.back(), bytes);
    }
    vacancies.emplace(tenant.last, place);
  }

 private:
  void add_buffer() {
    fitted_.emplace_back();
    arena_.buffer_bytes.push_back(0);
  }

  Arena::Place occupy(size_t buffer, uint64_t offset, uint64_t bytes) {
    arena_.buffer_bytes[buffer] = std::max(arena_.buffer_bytes[buffer], offset + bytes);
    return {static_cast<int>(buffer), offset};
  }

  Arena& arena_;
  const std::vector<Tenant>& tenants_;
  uint64_t most_bytes_;
  std::vector<std::multimap<uint64_t, const Tenant*>> fitted_;  // for each buffer, by offset
  // By size and need of the origin, and then by the end of the last tenant.
  std::map<std::pair<uint64_t, bool>, std::multimap<int, Arena::Place>> stacked_;
};

}  // namespace

Arena::Arena(const std::vector<Tenant>& tenants, uint64_t most_bytes) : places(tenants.size()) {
  std::vector<size_t> order(tenants.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](size_t a, size_t b) { return tenants[a].bytes > tenants[b].bytes; });
  const auto rest =
      order.begin() + static_cast<std::ptrdiff_t>(std::min(order.size(), kMostFitted));
  // Those that need an origin choose first, since there are few origins.
  std::stable_partition(order.begin(), rest, [&](size_t n) { return tenants[n].needs_origin; });
  std::stable_sort(rest, order.end(),
                   [&](size_t a, size_t b) { return tenants[a].first < tenants[b].first; });
  Packer packer(*this, tenants, most_bytes);
  std::for_each(order.begin(), rest, [&](size_t n) { packer.fit(n); });
  std::for_each(rest, order.end(), [&](size_t n) { packer.stack(n); });
}

}  // namespace clarray::engine
