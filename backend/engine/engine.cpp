#include "engine/engine.h"

#include "engine/capture/recording.h"
#include "engine/placement.h"
#include "runtime/events.h"
#include "runtime/fail.h"
#include "runtime/fork.h"
#include "runtime/per_device.h"

namespace clarray::engine {
namespace {

// A full window keeps the groups of its last few commands, which may be in mid-expression.
constexpr uint64_t kYoungCommands = 16;

// A piece with less work than this is not worth a flush of its own if another follows at once.
constexpr double kShortSeconds = 5e-6;

// A tape is run many times, so it fuses and batches even if that takes so much more memory.
constexpr uint64_t kSpareBytesForTape = 4 << 20;

}  // namespace

Engine& Engine::of(int device) {
  runtime::refuse_if_forked();
  return runtime::per_device<Engine>(device);
}

Engine::Engine(int device)
    : context_(runtime::Context::of(device)),
      tuning_(tuning_for(context_.info())),
      shelf_(context_.pool()),
      watcher_([this] { return look_at_window(); }),
      lookout_(tuning_),
      scheduler_(tuning_),
      kernels_(context_, tuning_),
      launcher_(device, tuning_) {
  context_.pool().orphans.releaser = [this] {
    runtime::Queue* queue = context_.current_queue().get();
    window_.add([&](const auto& add) { shelf_.release_orphans(queue, add); }, SIZE_MAX);
  };
}

std::shared_ptr<runtime::Allocation> Engine::spoiled_source(const Array& array) {
  if (!array.allocation().is_shelved()) return nullptr;
  return window_.edit([&](Commands&) { return Shelf::spoiled_source(array.allocation()); });
}

// After a failure, what becomes of it is settled first, so that this command is not dragged in.
void Engine::check_inputs(const KernelCommand& command) {
  bool is_in_doubt = is_stalled_;
  command.for_arrays([&](size_t, const Array& array, dialect::Passing) {
    refuse_if_mapped(array.allocation());
    is_in_doubt = is_in_doubt || array.allocation().is_spoiled || spoiled_source(array);
  });
  if (!is_in_doubt) return;
  flush();
  const Lock lock = runtime::lock_patiently(mutex_);
  command.for_arrays([&](size_t, const Array& array, dialect::Passing passing) {
    if (!is_read(passing)) return;
    refuse_if_spoiled(array.allocation());
    if (const auto source = spoiled_source(array)) refuse_if_spoiled(*source);
  });
}

// An array that has a value, such as a weight, must not come to depend on memory that may be
// lacking.
bool Engine::must_run_now(const KernelCommand& command) const {
  if (command.is_untried || fusion() == Fusion::kOff) return true;
  bool overwrites = false;
  command.for_arrays([&](size_t, const Array& array, dialect::Passing passing) {
    overwrites = overwrites || (is_written(passing) && array.allocation().has_value);
  });
  return overwrites && context_.pool().is_unproven();
}

// The shelf may lack room for an array, and cannot make any under the window's lock.
template <typename Function>
void Engine::add_to_window(const Function& function) {
  for (const bool is_last : {false, true}) {
    try {
      while (!window_.add(function))
        flush({Request::kRoom, window_.last_serial() - kYoungCommands});
      return;
    } catch (const Shelf::NoRoom& lack) {
      if (is_last) context_.pool().fail_to_allocate(lack.bytes);
    }
    context_.reclaim_memory();
  }
}

void Engine::keep_in_memory(const Array& array, bool is_written) {
  if (!array.allocation().is_in_recipe) return;
  add_to_window([&](const auto& add) {
    shelf_.give_up(array, is_written, context_.current_queue().get(), add);
  });
}

void Engine::free_shelved_blocks() {
  if (shelf_.has_blocks_to_free()) window_.edit([&](Commands&) { shelf_.free_blocks(); });
}

void Engine::run(std::string_view op, KernelCommand command, std::shared_ptr<Tape> tape) {
  if (record(op, command)) return;
  context_.owners.drop_idle();
  check_inputs(command);
  runtime::Peers peers(*context_.current_queue());
  command.for_arrays(
      [&](size_t, const Array& array, dialect::Passing) { peers.add(array.allocation()); });
  peers.go_first();
  const bool runs_now = peers.any() || (!tape && must_run_now(command));
  const auto pending = std::make_shared<Pending>(Pending{std::string(op),
                                                         {std::move(command.body),
                                                          command.shape,
                                                          {},
                                                          command.reduced,
                                                          command.is_untried,
                                                          command.grid,
                                                          std::move(command.geometry),
                                                          command.is_worth_recomputing},
                                                         context_.current_queue().get()});
  pending->command.operands.reserve(command.operands.size());
  for (const Operand& operand : command.operands) {
    const Array* array = operand.array();
    pending->command.operands.push_back(array != nullptr ? array->unheld() : operand);
  }
  if (pending->command.body->may_fault) pending->inbox = own_inbox();
  pending->tape = std::move(tape);

  add_to_window([&](const auto& add) {
    !pending->tape&& shelf_.concerns(pending->command) ? shelf_.admit(pending, add) : add(pending);
  });
  if (!runs_now && watcher_.wake()) return;
  try {
    flush();
  } catch (...) {
    withdraw_if([&](const Pending& each) { return &each == pending.get(); });
    throw;
  }
  peers.go_next();
}

Engine::Taping::Taping(Engine& engine, const std::vector<std::optional<Array>>& arrays)
    : engine_(engine) {
  for (const std::optional<Array>& array : arrays) {
    if (array) engine.keep_in_memory(*array, true);
  }
  engine.flush();
  ++engine.open_tapings_;
}

void Engine::flush() { flush({Request::kRead, window_.last_serial()}); }

void Engine::flush_quietly() { flush({Request::kQuiet, window_.last_serial()}); }

// A short opaque command leaves its clFlush to the next flush, which may be the watcher's.
// That is under the lock, since Oclgrind runs kernels in clFlush and cannot do so on two threads.
void Engine::flush_other_than(const runtime::Queue* queue) {
  if (unflushed_ == nullptr || unflushed_ == queue) return;
  unflushed_.exchange(nullptr)->handle().flush();  // the queue's next use reports a failure
}

bool Engine::look_at_window() {
  try {
    if (is_stalled_) return false;
    if (open_tapings_ > 0) return true;
    const Lookout::Verdict verdict = lookout_.look(window_);
    const bool is_unflushed = unflushed_ != nullptr;
    if (verdict.due > 0 || has_launches_ || is_unflushed) {
      flush({Request::kWatcher, verdict.due, verdict.may_compile});
    }
    return verdict.is_active || has_launches_ || is_unflushed;
  } catch (...) {
    is_stalled_ = true;  // the program's own next flush meets the failure
    return false;
  }
}

// The lock is let go for each wait and compile, so another thread may take over at any step.
void Engine::flush(const Request& request) {
  Lock lock(mutex_, std::defer_lock);
  if (request.purpose != Request::kWatcher) {
    lock = runtime::lock_patiently(mutex_);
  } else if (!lock.try_lock()) {
    return;
  }
  if (request.reports()) is_stalled_ = false;
  flush_other_than(request.next_queue);
  for (bool may_schedule = true;;) {
    free_shelved_blocks();
    if (!ready_.empty()) {
      if (!advance(lock, request)) return;
    } else if (!std::exchange(may_schedule, request.is_whole()) || !schedule(request)) {
      break;
    }
  }
  has_launches_ = false;
  if (request.purpose == Request::kRead) context_.pool().note_flush();
}

// Returns false if nothing is due, or if it would take a compile that the request rules out.
bool Engine::schedule(const Request& request) {
  if (!request.may_compile && request.due == declined_) return false;
  const bool is_watchers = request.purpose == Request::kWatcher;
  const bool is_due = window_.edit([&](Commands& commands) {
    if (commands.empty() || commands.front()->serial > request.due) return false;
    const Occasion occasion{
        request.is_whole() ? commands.back()->serial : request.due, was_watchers_ || is_watchers,
        context_.pool().spare_bytes() + (commands.front()->tape ? kSpareBytesForTape : 0)};
    const Launches launches = scheduler_.schedule(commands, occasion);
    ready_.assign(launches.begin(), launches.end());
    return true;
  });
  if (!is_due) return false;
  const auto is_built = [&](const std::shared_ptr<Launch>& launch) {
    return kernels_.find(*launch);
  };
  if (!request.may_compile && !std::all_of(ready_.begin(), ready_.end(), is_built)) {
    declined_ = request.due;
    return_to_window();
    return false;
  }
  was_watchers_ = is_watchers;
  return has_launches_ = true;
}

// Takes one step with the first launch, and returns whether the flush can go on.
bool Engine::advance(Lock& lock, const Request& request) {
  const std::shared_ptr<Launch> launch = ready_.front();
  Failure failure;
  try {
    if (const cl::Event backlog = launch->backlog; backlog.get() != nullptr) {
      lock.unlock();
      runtime::wait_for(backlog);
      lock = runtime::lock_patiently(mutex_);
      if (launch->backlog == backlog) launch->backlog = {};
    } else if (skip_if_spoiled()) {
      return true;
    } else if (!kernels_.find(*launch)) {
      if (launch->is_being_built && request.purpose == Request::kWatcher) return false;
      build_kernel(lock, *launch);
    } else {
      enqueue_next(*launch, request);
    }
    return true;
  } catch (const Error&) {
    failure = Failure::current();
  }
  const bool was_unlocked = !lock.owns_lock();
  if (was_unlocked) lock = runtime::lock_patiently(mutex_);
  if (!ready_.empty() && ready_.front() == launch) return recover(lock, failure, request.reports());
  if (was_unlocked) return request.reports();  // another thread has dealt with the launch
  if (request.reports()) failure.report(context_.pool());
  return false;
}

void Engine::build_kernel(Lock& lock, Launch& launch) {
  launch.queue().flush();
  const Kernels::Recipe recipe = kernels_.recipe_for(launch);
  lock.unlock();
  Kernel kernel = kernels_.build(recipe);
  lock = runtime::lock_patiently(mutex_);
  kernels_.keep(recipe, std::move(kernel));
}

void Engine::enqueue_next(Launch& launch, const Request& request) {
  runtime::Queue& queue = launch.queue();
  const double steps = launcher_.next_steps(launch);
  if (!launch.is_admitted) {
    launch.backlog = queue.admit(steps / tuning_.steps_per_launch);
    launch.is_admitted = true;
    if (launch.backlog.get() != nullptr) return;
  }
  const bool is_done = launcher_.enqueue_next(launch);
  launch.is_admitted = false;
  lookout_.add_work(steps);
  if (is_done) {
    for (const std::shared_ptr<Job>& job : launch.jobs) {
      job->command->for_arrays([](size_t, const Array& array, dialect::Passing passing) {
        if (is_written(passing)) note_written(array);
      });
    }
    launch.jobs.clear();  // frees their dead arrays, though a waiting thread may hold the launch
    ready_.pop_front();
  }
  // Or a driver may hold the work back while the device idles.
  const runtime::Queue* next = ready_.empty() ? request.next_queue : &ready_.front()->queue();
  if (steps > tuning_.steps_per_second * kShortSeconds || next != &queue) queue.flush();
}

void Engine::run(std::string_view op, const OpaqueCommand& command) {
  if (record(op, command)) return;
  context_.owners.drop_idle();
  runtime::Queue& queue = *context_.current_queue();
  runtime::Peers peers(queue);
  for (const std::vector<Array>* arrays : {&command.reads, &command.writes}) {
    for (const Array& array : *arrays) {
      keep_in_memory(array, arrays == &command.writes);
      peers.add(array.allocation());
    }
  }
  flush({Request::kRead, window_.last_serial(), true, &queue});
  peers.go_first();
  const cl::Event backlog = with_launcher(
      [&](Launcher&) { return queue.admit(command.steps / tuning_.steps_per_launch); });
  if (backlog.get() != nullptr) runtime::wait_for(backlog);
  // A transfer has no steps, and its caller may be about to wait for it.
  const bool is_short =
      command.steps > 0 && command.steps <= tuning_.steps_per_second * kShortSeconds;
  enqueue_with_retry([&] {
    Timeline& timeline = launcher_.timeline;
    timeline.prepare(queue);
    for (const Array& array : command.reads) refuse_if_spoiled(array.allocation());
    for (const std::vector<Array>* arrays : {&command.reads, &command.writes}) {
      for (const Array& array : *arrays) place(array.allocation(), queue, context_.pool());
    }
    Buffers buffers;
    buffers.reserve(command.reads.size() + command.writes.size());
    for (const std::vector<Array>* arrays : {&command.reads, &command.writes}) {
      for (const Array& array : *arrays) buffers.push_back(claim(array.allocation(), queue));
    }
    timeline.add_around(op, queue, [&] { command.enqueue(queue, buffers); });
    lookout_.add_work(command.steps);
    for (const Array& array : command.writes) note_written(array);
    flush_other_than(&queue);
    unflushed_ = is_short ? &queue : nullptr;
  });
  if (!is_short || is_stalled_ || !watcher_.wake()) queue.flush();
  peers.go_next();
}

bool Engine::end_loans() {
  const runtime::Blocking blocking;
  const std::lock_guard lock(mutex_);
  return call_in_loans(context_.pool(), *context_.current_queue());
}

void Engine::reclaim_memory() {
  context_.pool().is_crowded = true;
  empty_pool();
}

// The moves need room, and then free more.
void Engine::empty_pool() {
  context_.reclaim_memory();
  if (end_loans()) context_.reclaim_memory();
}

int64_t Engine::compile_count() {
  const Lock lock = runtime::lock_patiently(mutex_);
  return kernels_.count();
}

}  // namespace clarray::engine
