#include "engine/capture/tape.h"

#include <cstring>

#include "engine/codegen.h"
#include "engine/engine.h"
#include "runtime/status.h"

namespace clarray::engine {
namespace {

using runtime::check;

// Within such a buffer, every offset fits the 32-bit indices of the kernels.
constexpr uint64_t kMostArenaBytes = uint64_t{1} << 30;
constexpr uint64_t kArenaPart = 8;  // of the device's memory, for each buffer

// From this size on, the pool first gives up the blocks that the first run has left in it.
constexpr uint64_t kLargeArenaBytes = uint64_t{32} << 20;

template <typename Index>
void add_to(std::string& bytes, size_t position, uint64_t amount) {
  Index value = 0;
  std::memcpy(&value, &bytes[position], sizeof(value));
  value += static_cast<Index>(amount);
  std::memcpy(&bytes[position], &value, sizeof(value));
}

}  // namespace

Tape::Tape(const Trace& trace, const Binding& binding)
    : device_(trace.device), slot_of_memory_(binding.size(), -1) {
  for (size_t memory = 0; memory < binding.size(); ++memory) {
    if (!binding[memory]) continue;
    storages_[storage_of(binding[memory]->allocation(), false)].memory = static_cast<int>(memory);
  }
  for (const Trace::Step& step : trace.steps) {
    Trace::Step::for_views(step, [&](const Trace::View& view) {
      if (trace.memories[view.memory].kind == Trace::Memory::kTemporary) return;
      int& slot = slot_of_memory_[view.memory];
      if (slot < 0) slots_.push_back({view.memory, 0, false});
      if (slot < 0) slot = static_cast<int>(slots_.size()) - 1;
      slots_[slot].is_written = slots_[slot].is_written || view.is_written;
    });
  }
}

int Tape::storage_of(runtime::Allocation& allocation, bool needs_origin) {
  const auto now = static_cast<int>(entries_.size());
  const auto [known, is_new] = known_.try_emplace(
      &allocation, Known{allocation.weak_from_this(), static_cast<int>(storages_.size())});
  if (is_new) storages_.push_back({{allocation.bytes(), now, now, false}});
  Tenant& tenant = storages_[known->second.storage].tenant;
  tenant.last = now;
  tenant.needs_origin = tenant.needs_origin || needs_origin;
  return known->second.storage;
}

void Tape::add(Piece piece) {
  std::vector<int> storages;
  for (ArgumentLog::Buffer& buffer : piece.log.buffers) {
    storages.push_back(storage_of(*std::exchange(buffer.allocation, nullptr), !buffer.offset));
  }
  entries_.push_back({std::move(piece), {}, std::move(storages)});
}

void Tape::hand_over(runtime::Allocation& donor, runtime::Allocation& heir) {
  const int number = known_.at(&donor).storage;
  Storage& storage = storages_[number];
  const auto [known, is_new] = known_.try_emplace(&heir, Known{heir.weak_from_this(), number});
  if (!is_new) storage.memory = storages_[std::exchange(known->second.storage, number)].memory;
}

void Tape::add(std::string_view op, const OpaqueCommand& command) {
  Entry entry{{std::string(op), 1, command.steps}, {{}, {}, command.enqueue}};
  for (const std::vector<Array>* arrays : {&command.reads, &command.writes}) {
    for (const Array& array : *arrays)
      entry.storages.push_back(storage_of(array.allocation(), true));
  }
  entries_.push_back(std::move(entry));
}

void Tape::place_temporaries() {
  std::vector<Tenant> tenants;
  const auto is_tenant = [](const Storage& storage) {
    return storage.memory < 0 && storage.tenant.bytes > 0;
  };
  for (const Storage& storage : storages_) {
    if (is_tenant(storage)) tenants.push_back(storage.tenant);
  }
  const DeviceInfo& device = devices()[device_];
  const Arena arena(
      tenants, std::min({kMostArenaBytes, device.max_allocation / 2, device.memory / kArenaPart}));
  first_arena_slot_ = slots_.size();
  for (const uint64_t bytes : arena.buffer_bytes) slots_.push_back({-1, bytes, true});
  auto place = arena.places.begin();
  for (Storage& storage : storages_) {
    if (is_tenant(storage)) {
      storage.place = {place->buffer + static_cast<int>(first_arena_slot_), place->offset};
      ++place;
    } else {
      storage.place = {storage.memory < 0 ? -1 : slot_of_memory_[storage.memory], 0};
    }
  }
}

void Tape::finish() {
  known_ = {};
  place_temporaries();
  for (size_t n = 0; n < entries_.size(); ++n) {
    ArgumentLog& log = entries_[n].piece.log;
    for (size_t k = 0; k < log.buffers.size(); ++k) {
      const auto& [slot, start] = storages_[entries_[n].storages[k]].place;
      const ArgumentLog::Buffer& buffer = log.buffers[k];
      if (slot >= 0) slots_[slot].arguments.emplace_back(n, buffer.index);
      if (!buffer.offset) continue;
      const auto& [index, position, is_wide, itemsize] = *buffer.offset;
      (is_wide ? add_to<int64_t> : add_to<int32_t>)(log.values[index].bytes, position,
                                                    start / itemsize);
    }
  }
}

uint64_t Tape::temporary_bytes() const {
  uint64_t bytes = 0;
  for (const Slot& slot : slots_) bytes += slot.bytes;
  return bytes;
}

// The entry gets a kernel of its own, which keeps the arguments from one play to the next.
void Tape::bind_constants(Entry& entry, Launcher& launcher) {
  cl::Kernel& kernel = entry.piece.kernel;
  cl_int status = CL_SUCCESS;
  const cl::Program program = kernel.getInfo<CL_KERNEL_PROGRAM>(&status);
  check(status, "clGetKernelInfo");
  cl::Kernel own(program, kKernelName, &status);
  check(status, "clCreateKernel");
  Arguments arguments(own);
  for (const auto& [kind, bytes, size] : entry.piece.log.values) {
    if (kind == ArgumentLog::kFaultRecord) {
      arguments.add_buffer(launcher.fault_record.buffer.get());
    } else if (kind == ArgumentLog::kSpilled) {
      entry.spill = buffer_holding(runtime::Context::of(device_).handle(), bytes);
      arguments.add_buffer(entry.spill.get());
    } else {
      arguments.add_bytes(size, bytes.empty() ? nullptr : bytes.data());
    }
  }
  kernel = std::move(own);
}

// A loop gets the same blocks from the pool at each turn, so few arguments change.
void Tape::bind_buffers(const std::vector<Array>& arrays) {
  for (size_t n = 0; n < slots_.size(); ++n) {
    Slot& slot = slots_[n];
    const runtime::Block* block = arrays[n].allocation().block();
    if (block == nullptr || block->serial == slot.bound_block) continue;
    slot.bound_block = 0;
    for (const auto& [entry, index] : slot.arguments) {
      Arguments arguments(entries_[entry].piece.kernel);
      arguments.skip_to(index);
      arguments.add_buffer(block->buffer.get());
    }
    slot.bound_block = block->serial;
  }
}

void Tape::enqueue(Entry& entry, const std::vector<Array>& arrays, runtime::Queue& queue,
                   Launcher& launcher) {
  const Piece& piece = entry.piece;
  if (piece.kernel.get() != nullptr) {
    if (piece.log.may_fault) launcher.claim_fault_record(queue, own_inbox());
    const cl::Event event = launcher.enqueue(piece.kernel, queue, piece.items, piece.group_size);
    if (launcher.timeline.is_on()) launcher.timeline.add(piece.label, piece.ops, queue, {}, event);
    return;
  }
  Buffers buffers;
  for (const int storage : entry.storages) {
    const int slot = storages_[storage].place.buffer;
    buffers.push_back(slot < 0 ? nullptr : arrays[slot].allocation().buffer());
  }
  launcher.timeline.add_around(piece.label, queue, [&] { entry.opaque.enqueue(queue, buffers); });
}

// The engine takes each stretch as one opaque command, so it orders, bounds and retries them.
void Tape::play(const Binding& binding) {
  Engine& engine = Engine::of(device_);
  const Tuning& tuning = engine.tuning();
  if (bound_entries_ == 0 && temporary_bytes() >= kLargeArenaBytes) {
    engine.flush();
    engine.empty_pool();
  }
  OpaqueCommand stretch;
  for (const Slot& slot : slots_) {
    const Array& array = stretch.reads.emplace_back(
        slot.memory >= 0 ? *binding[slot.memory]
                         : Array({static_cast<int64_t>(slot.bytes)}, Dtype::kUInt8, device_));
    if (slot.is_written) stretch.writes.push_back(array);
  }
  Launcher& launcher = engine.launcher();
  size_t next = 0, end = 0;
  stretch.enqueue = [&](runtime::Queue& queue, const Buffers&) {
    for (; bound_entries_ < entries_.size(); ++bound_entries_) {
      Entry& entry = entries_[bound_entries_];
      if (entry.piece.kernel.get() != nullptr) bind_constants(entry, launcher);
    }
    bind_buffers(stretch.reads);
    // The device starts at once, and is then told ever less often.
    for (; next < end; ++next) {
      enqueue(entries_[next], stretch.reads, queue, launcher);
      if ((next & (next + 1)) == 0) queue.flush();
    }
  };
  const double least_steps = tuning.steps_per_launch / runtime::Queue::kCommandsInBatch;
  while (end < entries_.size()) {
    for (stretch.steps = 0; end < entries_.size(); ++end) {
      const double steps = std::max(entries_[end].piece.steps, least_steps);
      if (end > next && stretch.steps + steps > tuning.steps_per_launch) break;
      stretch.steps += steps;
    }
    engine.run("", stretch);
  }
}

}  // namespace clarray::engine
