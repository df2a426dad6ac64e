// The launches that ran a trace, kept so that they can run again with their arguments bound.
//
// The engine and its launcher make them as they make any others, so a tape has only launches that
// the driver has accepted.
#pragma once

#include <unordered_map>

#include "engine/arguments.h"
#include "engine/capture/arena.h"
#include "engine/capture/trace.h"

namespace clarray::engine {

class Launcher;

class Tape {
 public:
  // One call to the driver.
  struct Piece {
    std::string label;
    int ops = 0;
    double steps = 0;
    size_t items = 0, group_size = 0;
    cl::Kernel kernel;
    ArgumentLog log;
  };

  Tape(const Trace& trace, const Binding& binding);

  // These follow the first run. The first two need the engine's lock.
  void add(Piece piece);
  void hand_over(runtime::Allocation& donor, runtime::Allocation& heir);
  void add(std::string_view op, const OpaqueCommand& command);
  void finish();

  // The temporaries' memory comes from the pool, and goes back afterwards.
  void play(const Binding& binding);

  int64_t launch_count() const { return static_cast<int64_t>(entries_.size()); }
  uint64_t temporary_bytes() const;

 private:
  // The memory of an array, and of those that it hands its block on to.
  struct Storage {
    Tenant tenant;
    int memory = -1;  // of the trace, unless it is temporary
    Arena::Place place{};
  };

  struct Entry {
    Piece piece;
    OpaqueCommand opaque;       // if the piece has no kernel; it has no arrays
    std::vector<int> storages;  // for each buffer in the log, or each array of the opaque command
    cl::Buffer spill;
  };

  // An array that `play` holds: one of the binding, or a buffer of the arena.
  struct Slot {
    int memory;
    uint64_t bytes;
    bool is_written;
    uint64_t bound_block = 0;
    std::vector<std::pair<size_t, cl_uint>> arguments;  // entries, and their kernels' indices
  };

  int storage_of(runtime::Allocation& allocation, bool needs_origin);
  void place_temporaries();
  void bind_constants(Entry& entry, Launcher& launcher);
  void bind_buffers(const std::vector<Array>& arrays);
  void enqueue(Entry& entry, const std::vector<Array>& arrays, runtime::Queue& queue,
               Launcher& launcher);

  int device_;
  std::vector<Entry> entries_;
  std::vector<Storage> storages_;
  std::vector<Slot> slots_;
  std::vector<int> slot_of_memory_;
  size_t first_arena_slot_ = 0, bound_entries_ = 0;

  // Until `finish`. The weak pointer keeps the address from being used again.
  struct Known {
    std::weak_ptr<runtime::Allocation> allocation;
    int storage;
  };
  std::unordered_map<const runtime::Allocation*, Known> known_;
};

}  // namespace clarray::engine
