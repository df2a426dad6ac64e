#include "engine/capture/recorder.h"

#include <algorithm>
#include <set>

#include "clarray/transfer.h"
#include "engine/capture/perform.h"
#include "runtime/context.h"
#include "runtime/interpreter.h"

namespace clarray::engine {
namespace {

using Memory = Trace::Memory;
using View = Trace::View;
using runtime::Allocation;

// A trace keeps each upload twice, and takes about a kilobyte for each command.
constexpr int64_t kMostUploadBytes = 4 << 20;
constexpr size_t kMostSteps = 100'000;

constexpr std::string_view kOtherThread = "shares its arrays with another thread";

std::atomic<bool> is_any{false};
std::mutex active_mutex;
std::shared_ptr<Recorder> active;

thread_local Recorder* own = nullptr;
thread_local int unrecorded_scopes = 0;

// Makes a recorder the process's and the thread's, unless it is too late for that.
class Activation {
 public:
  explicit Activation(const std::shared_ptr<Recorder>& recorder) {
    const std::lock_guard lock(active_mutex);
    if (active || current_memory_observer() != nullptr) return;
    active = recorder;
    own = recorder.get();
    is_any = true;
    set_memory_observer(own);
  }
  Activation(const Activation&) = delete;
  Activation& operator=(const Activation&) = delete;

  ~Activation() {
    if (own == nullptr) return;
    if (current_memory_observer() == std::exchange(own, nullptr)) set_memory_observer(nullptr);
    const std::lock_guard lock(active_mutex);
    active.reset();
    is_any = false;
  }
};

class OnQueue {
 public:
  explicit OnQueue(const std::shared_ptr<runtime::Queue>& queue)
      : context_(runtime::Context::of(queue->device())), previous_(context_.current_queue()) {
    context_.set_current_queue(queue);
  }
  OnQueue(const OnQueue&) = delete;
  OnQueue& operator=(const OnQueue&) = delete;
  ~OnQueue() { context_.set_current_queue(previous_); }

 private:
  runtime::Context& context_;
  std::shared_ptr<runtime::Queue> previous_;
};

}  // namespace

// Locks the recording that is under way, if there is one and it concerns this thread's commands.
class RecorderLock {
 public:
  RecorderLock() {
    if (!is_any || unrecorded_scopes > 0) return;
    {
      const std::lock_guard lock(active_mutex);
      recorder_ = active;
    }
    if (recorder_) lock_ = runtime::lock_patiently(recorder_->mutex_);
  }

  bool is_on() const { return recorder_ && recorder_->is_on_; }
  bool is_own() const { return is_on() && recorder_.get() == own; }

  template <typename Command>
  bool record(std::string_view op, const Command& command, std::string_view obstacle = {}) {
    if (!is_on()) return false;
    bool is_concerned = is_own();
    for_arrays(command, [&](const Array& array) {
      is_concerned = is_concerned || recorder_->has(array);
      if (is_own() && obstacle.empty()) obstacle = recorder_->find_obstacle(array);
    });
    if (is_own() && obstacle.empty()) {
      recorder_->add(op, command);
      return true;
    }
    if (is_concerned) interrupt(obstacle);
    return false;
  }

  void add_constant(const Array& array, std::string value) {
    recorder_->numbers_[&array.allocation()] = recorder_->add_memory(
        {Memory::kConstant, array.allocation_bytes(), array.allocation().weak_from_this(),
         bytes_of(array.allocation()), std::move(value)},
        bytes_of(array.allocation()));
  }

  void add_draw(const Trace::Draw& draw, std::pair<uint64_t, uint64_t> taken) {
    recorder_->trace_.draws.push_back(draw);
    recorder_->taken_.push_back(taken);
  }

  bool has(const Array& array) const { return is_on() && recorder_->has(array); }
  void note_obstacle(std::string_view reason) { recorder_->note_obstacle(reason); }
  void interrupt(std::string_view reason) {
    recorder_->interrupt(is_own() ? reason : kOtherThread);
  }

 private:
  template <typename Visit>
  static void for_arrays(const KernelCommand& command, Visit visit) {
    command.for_arrays([&](size_t, const Array& array, dialect::Passing) { visit(array); });
  }
  template <typename Visit>
  static void for_arrays(const OpaqueCommand& command, Visit visit) {
    std::for_each(command.reads.begin(), command.reads.end(), visit);
    std::for_each(command.writes.begin(), command.writes.end(), visit);
  }

  std::shared_ptr<Recorder> recorder_;
  std::unique_lock<std::mutex> lock_;
};

Recorder::Recorder(int device, const std::vector<Array>& arguments)
    : queue_(runtime::Context::of(device).current_queue()), trace_{device} {
  for (const Array& argument : arguments) {
    const int memory = keep(argument);
    trace_.memories[memory].kind = Memory::kArgument;
    trace_.arguments.push_back(View::of(argument, memory));
  }
}

Array Recorder::admit(const Array& unheld) {
  if (const RecorderLock lock; lock.is_own()) {
    unheld.allocation().defer_reservation();
    made_.push_back(unheld.allocation().weak_from_this());
  }
  return unheld.view(unheld.shape(), unheld.strides(), 0);
}

int Recorder::add_memory(Memory memory, std::optional<Array> held) {
  trace_.memories.push_back(std::move(memory));
  held_.push_back(std::move(held));
  return static_cast<int>(held_.size()) - 1;
}

// No address is used twice while a weak pointer to it lives, since they share one allocation.
int Recorder::number_of(const Array& array) {
  Allocation& allocation = array.allocation();
  const auto [entry, is_unknown] = numbers_.try_emplace(&allocation, 0);
  if (!is_unknown) return entry->second;
  const bool is_new = allocation.is_deferred() || allocation.bytes() == 0;
  return entry->second =
             add_memory({is_new ? Memory::kTemporary : Memory::kOutside, allocation.bytes(),
                         allocation.weak_from_this()},
                        is_new ? std::nullopt : std::optional(bytes_of(array.allocation())));
}

bool Recorder::has(const Array& array) const {
  return array.allocation().is_deferred() || numbers_.count(&array.allocation()) > 0;
}

std::string_view Recorder::find_obstacle(const Array& array) const {
  const Allocation& allocation = array.allocation();
  if (array.device() != trace_.device) return "uses more than one device";
  if (runtime::Context::of(trace_.device).current_queue() != queue_) return "changes the stream";
  if (allocation.is_shared) return "uses memory that another library has too";
  if (allocation.map_count > 0) return "uses an array that is mapped to the host";
  if (allocation.is_spoiled) return "uses an array that has no value";
  if (trace_.steps.size() >= kMostSteps) return "runs more than 100,000 ops";
  return {};
}

void Recorder::add(std::string_view op, const KernelCommand& command) {
  Trace::Step step{std::string(op), {}, command};
  step.kernel.operands.clear();
  step.kernel.is_untried = false;
  for (size_t n = 0; n < command.operands.size(); ++n) {
    const dialect::Passing passing = command.body->parameters[n].passing;
    if (const Array* array = command.operands[n].array()) {
      step.operands.emplace_back(
          View::of(*array, number_of(*array), is_read(passing), is_written(passing)));
    } else {
      step.operands.emplace_back(*command.operands[n].scalar());
    }
  }
  if (command.body->random_key >= 0) read_counter_from_memory(step);
  trace_.steps.push_back(std::move(step));
}

void Recorder::add(std::string_view op, const OpaqueCommand& command) {
  Trace::Step step{
      std::string(op), {}, {}, {{}, {}, command.enqueue, command.steps, command.constants}};
  for (const std::vector<Array>* arrays : {&command.reads, &command.writes}) {
    const bool is_written = arrays == &command.writes;
    for (const Array& array : *arrays) {
      step.operands.emplace_back(View::of(array, number_of(array), true, is_written));
    }
  }
  trace_.steps.push_back(std::move(step));
}

// Then a replay needs only one small upload for fresh numbers. A key and a counter that the call
// did not take from a generator stay constants.
void Recorder::read_counter_from_memory(Trace::Step& step) {
  const auto key = step.operands.begin() + step.kernel.body->random_key;
  const uint64_t seed = std::get<Scalar>(key[0]).low_bits();
  const uint64_t first = std::get<Scalar>(key[1]).low_bits();
  for (size_t draw = taken_.size(); draw-- > 0;) {
    const uint64_t offset = first - taken_[draw].second;
    if (taken_[draw].first != seed || offset >= trace_.draws[draw].count) continue;
    if (draws_memory_ < 0) draws_memory_ = add_memory({Memory::kDraws}, std::nullopt);
    const auto place = static_cast<int64_t>(2 * trace_.starts.size());
    for (const int n : {0, 1})
      key[n] = View{draws_memory_, {}, {}, place + n, Dtype::kUInt64, true};
    trace_.starts.push_back({draw, offset});
    trace_.memories[draws_memory_].bytes += 2 * sizeof(uint64_t);
    return;
  }
}

void Recorder::note_obstacle(std::string_view reason) {
  if (obstacle_.empty()) obstacle_ = reason;
}

// The new arrays that are still held become results, also if no command has used them.
Recorded Recorder::take_trace() {
  is_on_ = false;
  for (const std::weak_ptr<Allocation>& each : made_) {
    const std::shared_ptr<Allocation> allocation = each.lock();
    if (!allocation) continue;
    if (const runtime::Hold hold(allocation, false); hold) keep(bytes_of(*allocation));
  }
  if (draws_memory_ >= 0) held_[draws_memory_] = trace_.upload_starts(taken_);
  return {std::move(trace_), std::move(held_)};
}

int Recorder::keep(const Array& array) {
  const int memory = number_of(array);
  if (trace_.memories[memory].is_new()) trace_.memories[memory].kind = Memory::kResult;
  held_[memory] = bytes_of(array.allocation());
  return memory;
}

void Recorder::interrupt(std::string_view reason) {
  if (!is_on_) return;
  note_obstacle(reason);
  const Unrecorded unrecorded;
  const OnQueue on_queue(queue_);
  Recorded recorded = take_trace();
  perform(recorded.trace, recorded.binding);
}

bool Recorder::keeps_other_arrays(const std::vector<Array>& results) const {
  std::set<const Allocation*> returned;
  for (const Array& result : results) returned.insert(&result.allocation());
  return std::any_of(made_.begin(), made_.end(), [&](const std::weak_ptr<Allocation>& each) {
    const std::shared_ptr<Allocation> allocation = each.lock();
    return allocation && allocation->is_held() && returned.count(allocation.get()) == 0;
  });
}

// Other threads wait until the commands have run, since they may have the results.
void Recorder::finish(const std::vector<Array>& results, const Run& run) {
  const Unrecorded unrecorded;
  const std::unique_lock lock = runtime::lock_patiently(mutex_);
  if (!is_on_) return;
  if (keeps_other_arrays(results)) note_obstacle("keeps a new array that it does not return");
  for (const Array& result : results) {
    trace_.results.push_back(View::of(result, keep(result)));
    trace_.are_results_writeable.push_back(result.is_writeable());
  }
  const OnQueue on_queue(queue_);
  run(take_trace(), obstacle_);
}

std::optional<std::string> Recorder::record_call(int device, const std::vector<Array>& arguments,
                                                 const std::function<std::vector<Array>()>& call,
                                                 const Run& run) {
  const auto recorder = std::make_shared<Recorder>(device, arguments);
  const Activation activation(recorder);
  if (own == nullptr) return std::nullopt;
  std::vector<Array> results;
  try {
    results = call();
    if (is_recording() && recorder->keeps_other_arrays(results)) {
      runtime::consult(runtime::interpreter().collect_garbage);
    }
  } catch (...) {
    interrupt_recording("throws");
    throw;
  }
  recorder->finish(results, run);
  return recorder->obstacle_;
}

Unrecorded::Unrecorded() { ++unrecorded_scopes; }
Unrecorded::~Unrecorded() { --unrecorded_scopes; }

bool is_recording() { return own != nullptr && RecorderLock().is_own(); }

bool record(std::string_view op, const KernelCommand& command) {
  return is_any && RecorderLock().record(op, command);
}

bool record(std::string_view op, const OpaqueCommand& command) {
  return is_any && RecorderLock().record(op, command,
                                         command.constants ? "" : "moves data to or from the host");
}

bool record_upload(const Array& destination, const void* source) {
  if (destination.size() == 0 || !is_recording()) return false;
  if (destination.nbytes() > kMostUploadBytes) {
    interrupt_recording("uploads more than 4 MB at once; pass the data as a device array");
    return false;
  }
  std::optional<Array> constant;
  {
    const Unrecorded unrecorded;
    upload(constant.emplace(destination.shape(), destination.dtype(), destination.device()),
           source);
  }
  if (RecorderLock lock; lock.is_own()) {
    lock.add_constant(
        *constant, {static_cast<const char*>(source), static_cast<size_t>(destination.nbytes())});
  }
  copy("upload", destination, *constant);
  return true;
}

std::pair<uint64_t, uint64_t> take_recorded(const std::shared_ptr<Counter>& counter,
                                            uint64_t count) {
  const std::pair<uint64_t, uint64_t> taken = counter->take(count);
  if (own == nullptr) return taken;
  if (RecorderLock lock; lock.is_own()) lock.add_draw({counter, count}, taken);
  return taken;
}

void note_unrepeatable(std::string_view reason) {
  if (RecorderLock lock; lock.is_own()) lock.note_obstacle(reason);
}

void interrupt_recording(std::string_view reason) {
  if (RecorderLock lock; lock.is_own()) lock.interrupt(reason);
}

void interrupt_recording(const Array& array, std::string_view reason) {
  if (RecorderLock lock; lock.is_own() || lock.has(array)) lock.interrupt(reason);
}

}  // namespace clarray::engine
