#pragma once

#include "clarray/array.h"

namespace clarray {

// Hears of the arrays that one thread makes and drops. CuPy's memory hooks are built on it.
class MemoryObserver {
 public:
  virtual ~MemoryObserver() = default;

  // Takes a new array that holds no memory yet, and gives a view of it that does. No lock is held,
  // so this may call clarray, and may throw.
  virtual Array admit(const Array& unheld) = 0;

  // The last view of the memory has gone. Any lock may be held.
  virtual void note_dropped(runtime::Allocation& allocation) noexcept = 0;
};

// Of the calling thread. Null is for none.
void set_memory_observer(MemoryObserver* observer);
const MemoryObserver* current_memory_observer();

}  // namespace clarray
