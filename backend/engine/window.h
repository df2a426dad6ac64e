// The commands that have been accepted and not yet scheduled.
#pragma once

#include <bitset>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "engine/command.h"
#include "engine/faults.h"
#include "runtime/allocation.h"
#include "runtime/interpreter.h"

namespace clarray::engine {

inline constexpr int kWindowSize = 128;

// Commands by their place in the window.
using CommandSet = std::bitset<kWindowSize>;

class Tape;

struct Pending {
  std::string op;
  KernelCommand command;  // its arrays are `unheld`
  runtime::Queue* queue;
  std::shared_ptr<FaultInbox> inbox;  // of the thread that made it, if it may fault
  uint64_t serial = 0;                // counts from 1
  bool runs_alone = false;
  bool ends_group = false;     // no later command fuses with it
  bool has_failed = false;     // and the program has been told
  std::shared_ptr<Tape> tape;  // that is to keep its launch; it then shares one with no other
};

using Commands = std::vector<std::shared_ptr<Pending>>;

// It has a lock of its own, so that one thread can add commands while another launches.
class Window {
 public:
  // Calls `function` on one that adds a command. False if the window has `limit` of them.
  template <typename Function>
  bool add(Function function, size_t limit = kWindowSize) {
    const std::unique_lock lock = runtime::lock_patiently(mutex_);
    if (commands_.size() >= limit) return false;
    function([this](std::shared_ptr<Pending> command) {
      command->serial = ++last_serial_;
      command->command.for_arrays([](size_t, const Array& array, dialect::Passing passing) {
        if (is_written(passing)) array.allocation().has_writer = true;
      });
      commands_.push_back(std::move(command));
    });
    return true;
  }

  uint64_t last_serial() const { return last_serial_; }

  // Calls `function` on the commands, oldest first. No command is added meanwhile, so an array that
  // nobody holds has no uses but these.
  template <typename Function>
  auto edit(Function function) {
    const std::lock_guard lock(mutex_);
    return function(commands_);
  }

 private:
  std::mutex mutex_;
  Commands commands_;
  std::atomic<uint64_t> last_serial_{0};
};

}  // namespace clarray::engine
