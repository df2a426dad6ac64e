#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "clarray/error.h"
#include "engine/failures.h"
#include "engine/launcher.h"
#include "engine/lookout.h"
#include "engine/scheduler.h"
#include "engine/shelf.h"
#include "engine/watcher.h"
#include "engine/window.h"

namespace clarray::engine {

// Runs one device's commands. They wait in the window, are scheduled into launches at a flush, and
// are enqueued by whichever thread flushes.
class Engine {
 public:
  static Engine& of(int device);
  explicit Engine(int device);

  const Tuning& tuning() const { return tuning_; }

  // These take commands that `submit` has checked. If they throw, the command has no effect.
  void run(std::string_view op, KernelCommand command, std::shared_ptr<Tape> tape = nullptr);
  void run(std::string_view op, const OpaqueCommand& command);

  // A scope for the commands of a tape, which use these arrays and new ones. Neither the clock nor
  // the shelf then has a say in their launches.
  class Taping {
   public:
    Taping(Engine& engine, const std::vector<std::optional<Array>>& arrays);
    Taping(const Taping&) = delete;
    Taping& operator=(const Taping&) = delete;
    ~Taping() { --engine_.open_tapings_; }

   private:
    Engine& engine_;
  };

  // Takes back a tape's commands that have not been launched.
  Commands withdraw(const Tape& tape);

  // Enqueues every command so far. A failure is thrown, and its command stays to be tried again.
  void flush();

  // The same, but a failure is left for the next `flush` to find.
  void flush_quietly();

  // Throws the first fault that a kernel has found since the last call. It waits for the device
  // only if some kernel could have found one.
  void raise_faults();

  // Keeps an array off the shelf, for a use that is no kernel's.
  void keep_in_memory(const Array& array, bool is_written);

  // Lends the host memory that is not in use, and refuses commands on it until the last `unmap`.
  std::byte* map(const Array& array);
  void unmap(const Array& array) noexcept;

  // Gives an array's buffer to another library, which will use it on `peer`. The array keeps that
  // buffer for good, and each later command on it runs at once, in order with the peer's.
  cl_mem share(const Array& array, const cl::CommandQueue& peer);

  // Moves arrays out of the blocks that they have borrowed, and returns whether any moved.
  bool end_loans();

  // Gives the driver back all that arrays do not need, lent blocks too. It waits for the device.
  void empty_pool();

  int64_t compile_count();

  // Calls `function` on the launcher, under the lock.
  template <typename Function>
  auto with_launcher(Function function) {
    const Lock lock = runtime::lock_patiently(mutex_);
    return function(launcher_);
  }

  // For an opaque command's `enqueue`, which has the lock.
  Launcher& launcher() { return launcher_; }

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct Request {
    enum Purpose : uint8_t {
      kRead,     // every command, and the program hears of failures
      kRoom,     // as above, but a group that has later commands may wait
      kQuiet,    // every command, but failures are left for later
      kWatcher,  // groups may wait, and failures are left for later
    };

    bool is_whole() const { return purpose == kRead || purpose == kQuiet; }
    bool reports() const { return purpose == kRead || purpose == kRoom; }

    Purpose purpose;
    uint64_t due;  // the last command that it is about
    bool may_compile = true;
    const runtime::Queue* next_queue = nullptr;  // that the caller will flush soon
  };

  void check_inputs(const KernelCommand& command);
  std::shared_ptr<runtime::Allocation> spoiled_source(const Array& array);
  bool must_run_now(const KernelCommand& command) const;
  void free_shelved_blocks();
  void flush(const Request& request);
  bool schedule(const Request& request);
  bool advance(Lock& lock, const Request& request);
  void build_kernel(Lock& lock, Launch& launch);
  void enqueue_next(Launch& launch, const Request& request);
  void flush_other_than(const runtime::Queue* queue);
  bool look_at_window();
  void collect_fault();
  void reclaim_memory();

  template <typename Function>
  void add_to_window(const Function& function);

  template <typename Enqueue>
  void enqueue_with_retry(const Enqueue& enqueue);

  // In recovery.cpp. The first three act on the first launch in `ready_`.
  bool recover(Lock& lock, const Failure& failure, bool reports);
  bool skip_if_spoiled();
  void abandon(const std::string& reason);
  void return_to_window();
  Commands withdraw_if(const std::function<bool(const Pending&)>& is_meant);

  runtime::Context& context_;
  Tuning tuning_;
  Window window_;
  Shelf shelf_;
  Watcher watcher_;
  Lookout lookout_;
  std::atomic<int> open_tapings_{0};
  std::atomic<bool> has_launches_{false};
  std::atomic<bool> is_stalled_{false};              // by a failure, so the watcher keeps away
  std::atomic<runtime::Queue*> unflushed_{nullptr};  // changes under `mutex_`

  // Guards all below, and each allocation's block. It is taken before the window's lock. A mapped
  // copy or a compile in CLBlast holds it for long, but `wait_for` never does.
  std::mutex mutex_;
  Scheduler scheduler_;
  Kernels kernels_;
  Launcher launcher_;
  std::deque<std::shared_ptr<Launch>> ready_;
  bool was_watchers_ = false;  // the last schedule
  uint64_t declined_ = 0;      // what was last due when the watcher would not compile
};

template <typename Enqueue>
void Engine::enqueue_with_retry(const Enqueue& enqueue) {
  for (const bool is_last : {false, true}) {
    Failure failure;
    try {
      const Lock lock = runtime::lock_patiently(mutex_);
      return enqueue();
    } catch (const Error&) {
      failure = Failure::current();
    }
    if (is_last || !failure.lacks_memory) failure.report(context_.pool());
    reclaim_memory();
  }
}

}  // namespace clarray::engine
