// Saves memory in training. A framework keeps a layer's output for the backward pass, and also the
// arrays that it was made from. If it is cheap to make again, the output is *shelved*: it gives up
// its memory, and its recipe is replayed before its next use. Elementwise results never depend on
// fusion, so it comes back with the same bits.
#pragma once

#include <atomic>

#include "engine/recipe.h"
#include "runtime/pool.h"

namespace clarray::engine {

// But for `concerns` and `has_blocks_to_free`, call these under the window's lock. They then act in
// the order of the commands, and each may add some.
class Shelf {
 public:
  struct NoRoom {
    uint64_t bytes;
  };

  explicit Shelf(runtime::Pool& pool) : pool_(pool) {}

  // Whether `admit` must see the command.
  bool concerns(const KernelCommand& command) const;

  // Adds the command, after those that bring back its arrays. Throws NoRoom if one will not fit.
  void admit(const std::shared_ptr<Pending>& pending, const Recipe::Add& add);

  // Prepares an array for a use that the shelf will not see. It throws likewise.
  void give_up(const Array& array, bool is_written, runtime::Queue* queue, const Recipe::Add& add);

  // Brings back those whose sources the program has dropped, so that the sources can go.
  void release_orphans(runtime::Queue* queue, const Recipe::Add& add);

  // The source for lack of which a shelved array has no value either. Else null.
  static std::shared_ptr<runtime::Allocation> spoiled_source(const runtime::Allocation& allocation);

  // Frees the blocks of shelved arrays that no command is waiting to use. It also needs the
  // engine's lock.
  bool has_blocks_to_free() const { return has_blocks_to_free_; }
  void free_blocks();

 private:
  struct Item;
  using Items = std::vector<std::weak_ptr<runtime::Allocation>>;

  static Item* item_of(const runtime::Allocation& allocation);
  static void note_use(runtime::Allocation& allocation, const std::shared_ptr<Pending>& pending);
  static void add_dependant(runtime::Allocation& source, runtime::Allocation& dependant);
  void make_recent(runtime::Allocation& allocation);
  bool bring_back(runtime::Allocation& allocation, runtime::Queue* queue, const Recipe::Add& add);
  bool forget(runtime::Allocation& allocation, runtime::Queue* queue, const Recipe::Add& add);
  void shelve_all_but(size_t count);
  void shelve(runtime::Allocation& allocation);

  runtime::Pool& pool_;
  Items recent_;   // that have a recipe and their memory; the last was used last
  Items to_free_;  // both may also have arrays that are gone, or no longer belong
  std::atomic<bool> has_blocks_to_free_{false};
};

}  // namespace clarray::engine
