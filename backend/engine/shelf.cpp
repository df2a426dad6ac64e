#include "engine/shelf.h"

#include <algorithm>
#include <map>

namespace clarray::engine {
namespace {

using runtime::Allocation;
using AllocationPtr = std::shared_ptr<Allocation>;

// The arrays that stay in memory in a forward pass. This lets a residual block's input last until
// its end.
constexpr size_t kRecent = 4;

// An array that is wanted more often than this stays.
constexpr int kMostReplays = 4;

// Keeps those that still exist, and for which `test` is true.
template <typename Test>
void keep(std::vector<std::weak_ptr<Allocation>>& items, Test test) {
  const auto is_dropped = [&](const std::weak_ptr<Allocation>& item) {
    const AllocationPtr allocation = item.lock();
    return !allocation || !test(*allocation);
  };
  items.erase(std::remove_if(items.begin(), items.end(), is_dropped), items.end());
}

}  // namespace

// It belongs to the array's allocation.
struct Shelf::Item {
  Recipe::Ptr recipe;
  std::map<const Allocation*, runtime::Hold> sources;  // while it is shelved
  std::vector<std::weak_ptr<Pending>> uses;
  int replays = 0;
};

Shelf::Item* Shelf::item_of(const Allocation& allocation) {
  return static_cast<Item*>(allocation.shelf_item.get());
}

bool Shelf::concerns(const KernelCommand& command) const {
  bool concerns = command.is_worth_recomputing || pool_.orphans.any();
  command.for_arrays([&](size_t, const Array& array, dialect::Passing) {
    concerns = concerns || array.allocation().is_in_recipe;
  });
  return concerns;
}

void Shelf::admit(const std::shared_ptr<Pending>& pending, const Recipe::Add& add) {
  const KernelCommand& command = pending->command;
  if (pool_.orphans.any()) release_orphans(pending->queue, add);
  bool has_replayed = false;
  command.for_arrays([&](size_t, const Array& array, dialect::Passing passing) {
    Allocation& allocation = array.allocation();
    if (is_written(passing)) return give_up(array, true, pending->queue, add);
    if (!allocation.is_shelved()) return;
    if (!bring_back(allocation, pending->queue, add)) throw NoRoom{allocation.bytes()};
    make_recent(allocation);
    has_replayed = true;
  });
  const Recipe::Ptr recipe = Recipe::of(*pending, [](const Array& array) {
    const Item* item = item_of(array.allocation());
    return item != nullptr ? item->recipe : nullptr;
  });
  add(pending);

  size_t used = 0;
  const auto use = [&](Allocation& allocation) {
    make_recent(allocation);
    note_use(allocation, pending);
    ++used;
  };
  command.for_arrays([&](size_t, const Array& array, dialect::Passing) {
    if (item_of(array.allocation()) != nullptr) use(array.allocation());
  });
  if (recipe) {
    Allocation& result = recipe->result_in(command).allocation();
    result.shelf_item = std::make_shared<Item>(Item{recipe});
    result.is_in_recipe = true;
    use(result);
    recipe->for_sources([&](const AllocationPtr& source, bool) {
      if (source) add_dependant(*source, result);
    });
  }
  // A backward pass is done with each array by the time that it wants the next.
  if (has_replayed || recipe) shelve_all_but(has_replayed ? used : std::max(used, kRecent));
}

void Shelf::give_up(const Array& array, bool is_written, runtime::Queue* queue,
                    const Recipe::Add& add) {
  Allocation& given = array.allocation();
  if (!given.is_in_recipe) return;
  if (!forget(given, queue, add)) throw NoRoom{given.bytes()};
  if (!is_written) return;
  for (Items& dependants = given.dependants; !dependants.empty(); dependants.pop_back()) {
    const AllocationPtr dependant = dependants.back().lock();
    if (dependant && !forget(*dependant, queue, add)) throw NoRoom{dependant->bytes()};
  }
  given.is_in_recipe = false;
}

// One that has no room stays shelved. It then saves more than its sources would give back.
void Shelf::release_orphans(runtime::Queue* queue, const Recipe::Add& add) {
  for (const std::weak_ptr<Allocation>& each : pool_.orphans.take()) {
    if (const AllocationPtr orphan = each.lock())
      keep(orphan->dependants,
           [&](Allocation& dependant) { return !forget(dependant, queue, add); });
  }
}

AllocationPtr Shelf::spoiled_source(const Allocation& allocation) {
  AllocationPtr spoiled;
  if (!allocation.is_shelved() || item_of(allocation) == nullptr) return spoiled;
  item_of(allocation)->recipe->for_sources([&](const AllocationPtr& source, bool) {
    if (source->is_spoiled) spoiled = source;
  });
  return spoiled;
}

// An array has one recipe in its life, so any entry that still has an item is a true one.
void Shelf::add_dependant(Allocation& source, Allocation& dependant) {
  Items& dependants = source.dependants;
  if (dependants.size() == dependants.capacity()) {
    keep(dependants, [](const Allocation& other) { return item_of(other) != nullptr; });
    dependants.reserve(2 * dependants.size());
  }
  dependants.push_back(dependant.weak_from_this());
  source.is_in_recipe = true;
}

void Shelf::make_recent(Allocation& allocation) {
  keep(recent_, [&](const Allocation& other) { return &other != &allocation; });
  recent_.push_back(allocation.weak_from_this());
}

void Shelf::note_use(Allocation& allocation, const std::shared_ptr<Pending>& pending) {
  std::vector<std::weak_ptr<Pending>>& uses = item_of(allocation)->uses;
  uses.erase(
      std::remove_if(uses.begin(), uses.end(), [](const auto& use) { return use.expired(); }),
      uses.end());
  uses.push_back(pending);
}

// False if there is no room. An array that nobody holds needs no value.
bool Shelf::bring_back(Allocation& allocation, runtime::Queue* queue, const Recipe::Add& add) {
  const runtime::Hold hold(allocation.shared_from_this(), false);
  if (!hold) return true;
  Item& item = *item_of(allocation);
  uint64_t releasing = 0;
  for (const auto& [_, source] : item.sources) releasing += source.bytes_kept();
  if (!allocation.unshelve(releasing)) return false;
  std::shared_ptr<Pending> last;
  item.recipe->replay(allocation.shared_from_this(), queue,
                      [&](const std::shared_ptr<Pending>& pending) {
                        note_use(allocation, pending);
                        add(last = pending);
                      });
  last->ends_group = true;  // or each length of recipe would need a kernel for each of its uses
  item.sources.clear();
  ++item.replays;
  return true;
}

// Drops the array's recipe, if it has one. False if there is no room for it to come back.
bool Shelf::forget(Allocation& allocation, runtime::Queue* queue, const Recipe::Add& add) {
  if (item_of(allocation) == nullptr) return true;
  if (allocation.is_shelved() && !bring_back(allocation, queue, add)) return false;
  allocation.shelf_item.reset();
  return true;
}

void Shelf::shelve_all_but(size_t count) {
  keep(recent_, [](Allocation& allocation) {
    if (!allocation.is_held()) allocation.shelf_item.reset();
    return item_of(allocation) != nullptr && !allocation.is_shelved();
  });
  const auto kept = recent_.end() - static_cast<ptrdiff_t>(std::min(count, recent_.size()));
  for (auto each = recent_.begin(); each != kept; ++each) {
    if (const AllocationPtr allocation = each->lock()) shelve(*allocation);
  }
  recent_.erase(recent_.begin(), kept);
}

// If a source is gone, the array stays for good.
void Shelf::shelve(Allocation& allocation) {
  Item& item = *item_of(allocation);
  const runtime::Hold hold(allocation.shared_from_this(), false);
  bool is_possible = hold && item.replays < kMostReplays;
  item.recipe->for_sources([&](const AllocationPtr& source, bool is_small) {
    if (is_small) return;
    is_possible = is_possible && source;
    if (!is_possible) return;
    const runtime::Hold& held = item.sources.try_emplace(source.get(), source, true).first->second;
    is_possible = held && !held.is_orphan();
  });
  if (!is_possible) return allocation.shelf_item.reset();
  allocation.shelve();
  to_free_.push_back(allocation.weak_from_this());
  has_blocks_to_free_ = true;
}

void Shelf::free_blocks() {
  keep(to_free_, [](Allocation& allocation) {
    if (!allocation.is_shelved() || item_of(allocation) == nullptr) return false;
    const std::vector<std::weak_ptr<Pending>>& uses = item_of(allocation)->uses;
    if (!std::all_of(uses.begin(), uses.end(), [](const auto& use) { return use.expired(); }))
      return true;
    allocation.free_block();
    return false;
  });
  has_blocks_to_free_ = !to_free_.empty();
}

}  // namespace clarray::engine
