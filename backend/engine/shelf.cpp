#include "engine/shelf.h"

#include <algorithm>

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
  std::vector<runtime::Hold> sources;  // while it is shelved
  std::vector<std::weak_ptr<Pending>> uses;
  int replays = 0;
};

Shelf::Item* Shelf::item_of(const Allocation& allocation) {
  return static_cast<Item*>(allocation.shelf_item.get());
}

bool Shelf::concerns(const KernelCommand& command) const {
  bool concerns = command.is_worth_recomputing || pool_.has_orphans;
  command.for_arrays([&](size_t, const Array& array, dialect::Passing) {
    concerns = concerns || array.allocation().is_in_recipe;
  });
  return concerns;
}

void Shelf::admit(const std::shared_ptr<Pending>& pending, const Recipe::Add& add) {
  const KernelCommand& command = pending->command;
  if (pool_.has_orphans.exchange(false)) bring_back_orphans(pending->queue, add);
  bool has_replayed = false;
  command.for_arrays([&](size_t, const Array& array, dialect::Passing passing) {
    Allocation& allocation = array.allocation();
    if (is_written(passing)) return give_up(array, true, pending->queue, add);
    if (!allocation.is_shelved()) return;
    if (!bring_back(allocation, pending->queue, add)) throw NoRoom{allocation.bytes()};
    has_replayed = true;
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
  const Recipe::Ptr recipe = Recipe::of(*pending, [](const Array& array) {
    const Item* item = item_of(array.allocation());
    return item != nullptr ? item->recipe : nullptr;
  });
  if (recipe) {
    Allocation& result = recipe->result_in(command).allocation();
    result.shelf_item = std::make_shared<Item>(Item{recipe});
    result.is_in_recipe = true;
    use(result);
    command.for_arrays([](size_t, const Array& array, dialect::Passing) {
      array.allocation().is_in_recipe = true;
    });
  }
  // A backward pass is done with each array by the time that it wants the next.
  if (has_replayed || recipe) shelve_all_but(has_replayed ? used : std::max(used, kRecent));
}

void Shelf::give_up(const Array& array, bool is_written, runtime::Queue* queue,
                    const Recipe::Add& add) {
  Allocation& given = array.allocation();
  if (!given.is_in_recipe) return;
  const auto forget = [&](Allocation& allocation) {
    if (allocation.is_shelved() && !bring_back(allocation, queue, add))
      throw NoRoom{allocation.bytes()};
    allocation.shelf_item.reset();
  };
  forget(given);
  if (!is_written) return;
  for (const Items& items : {shelved_, recent_}) {  // copies, since they change
    for (const std::weak_ptr<Allocation>& each : items) {
      const AllocationPtr allocation = each.lock();
      if (!allocation || item_of(*allocation) == nullptr) continue;
      bool is_source = false;
      item_of(*allocation)->recipe->for_sources([&](const AllocationPtr& source, bool) {
        is_source = is_source || source.get() == &given;
      });
      if (is_source) forget(*allocation);
    }
  }
  given.is_in_recipe = false;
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
  if (!allocation.unshelve()) return false;
  Item& item = *item_of(allocation);
  item.recipe->replay(allocation.shared_from_this(), queue,
                      [&](const std::shared_ptr<Pending>& pending) {
                        note_use(allocation, pending);
                        add(pending);
                      });
  item.sources.clear();
  ++item.replays;
  make_recent(allocation);
  return true;
}

// Those whose sources the program has dropped would otherwise keep more memory than they save.
void Shelf::bring_back_orphans(runtime::Queue* queue, const Recipe::Add& add) {
  keep(shelved_, [&](Allocation& allocation) {
    if (!allocation.is_shelved() || !allocation.is_held()) return false;
    const std::vector<runtime::Hold>& sources = item_of(allocation)->sources;
    const bool is_orphan = std::any_of(sources.begin(), sources.end(),
                                       [](const auto& source) { return source.is_orphan(); });
    return !is_orphan || !bring_back(allocation, queue, add);
  });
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
    is_possible = is_possible && source && item.sources.emplace_back(source, true) &&
                  !item.sources.back().is_orphan();
  });
  if (!is_possible) return allocation.shelf_item.reset();
  allocation.shelve();
  if (shelved_.size() == shelved_.capacity()) {
    keep(shelved_,
         [&](const Allocation& other) { return other.is_shelved() && &other != &allocation; });
  }
  shelved_.push_back(allocation.weak_from_this());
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
