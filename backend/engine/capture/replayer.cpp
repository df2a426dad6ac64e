#include "engine/capture/replayer.h"

#include <fmt/core.h>

#include <unordered_map>

#include "engine/capture/perform.h"

namespace clarray::engine {
namespace {

using Memory = Trace::Memory;
using View = Trace::View;

constexpr size_t kMostPlans = 32;

// The first calls differ for good reasons: they make weights, tables and generators.
constexpr int kMostTries = 4;
constexpr int kMostTapesInARow = 64;

// A trusted plan is recorded again after this many replays, which grow by that factor.
constexpr int64_t kFirstCheck = 4, kCheckGrowth = 4, kLastCheck = 1024;

thread_local int open_calls = 0;

struct OpenCall {
  OpenCall() { ++open_calls; }
  OpenCall(const OpenCall&) = delete;
  OpenCall& operator=(const OpenCall&) = delete;
  ~OpenCall() { --open_calls; }
};

bool can_bind(const runtime::Allocation& allocation) {
  return !allocation.is_shared && !allocation.is_spoiled && allocation.map_count == 0;
}

// Whether the function may write a copied argument's memory by another way.
bool is_written_otherwise(const Trace& trace, const std::vector<bool>& is_copied,
                          const std::vector<Array>& arguments, const Array& slice) {
  for (size_t n = 0; n < arguments.size(); ++n) {
    const bool stays = !is_copied[n] || is_whole(arguments[n]);
    if (stays && arguments[n].shares_allocation(slice)) return true;
  }
  for (size_t n = 0; n < trace.memories.size(); ++n) {
    const Memory& memory = trace.memories[n];
    if (memory.kind == Memory::kOutside && memory.seen.lock().get() == &slice.allocation())
      return trace.is_written_or_returned(static_cast<int>(n));
  }
  return false;
}

// A tape has the offsets of its arguments built in, so a slice that moves, as a batch in a data set
// does, is copied first.
std::vector<Array> copy_moving_slices(const Trace& last, std::vector<bool>& is_copied,
                                      const std::vector<Array>& arguments, size_t passed) {
  for (size_t n = 0; n < passed; ++n) {
    const View& was = last.arguments[n];
    is_copied[n] =
        is_copied[n] || (was.offset != arguments[n].offset() &&
                         last.memories[was.memory].bytes == arguments[n].allocation_bytes() &&
                         !last.is_written_or_returned(was.memory));
  }
  std::vector<Array> arrays = arguments;
  for (size_t n = 0; n < passed; ++n) {
    if (!is_copied[n] || is_written_otherwise(last, is_copied, arguments, arguments[n])) continue;
    arrays[n] = copy_as(arguments[n], arguments[n].dtype()).read_only();
  }
  return arrays;
}

}  // namespace

Replayer::Plan& Replayer::plan_for(const std::vector<Array>& arguments, const Label& label,
                                   int device) {
  const auto has_layout = [](const View& view, const Array& array) {
    return view.memory == array.device() && view.dtype == array.dtype() &&
           view.is_written == array.is_writeable() && view.shape == array.shape() &&
           view.strides == array.strides();
  };
  const auto found = std::find_if(plans_.begin(), plans_.end(), [&](const Plan& plan) {
    return plan.label == label && (!plan.trace || plan.trace->device == device) &&
           std::equal(plan.signature.begin(), plan.signature.end(), arguments.begin(),
                      arguments.end(), has_layout);
  });
  if (found != plans_.end()) {
    plans_.splice(plans_.begin(), plans_, found);
    return plans_.front();
  }
  if (plans_.size() == kMostPlans) plans_.pop_back();
  Plan& plan = plans_.emplace_front(Plan{label});
  for (const Array& argument : arguments) {
    plan.signature.push_back(View::of(argument, argument.device(), true, argument.is_writeable()));
  }
  plan.is_copied.resize(arguments.size());
  return plan;
}

// Gives nothing if the trace may not be what the function would do now.
std::optional<Binding> Replayer::bind(const Plan& plan, const std::vector<Array>& arguments) const {
  const Trace& trace = *plan.trace;
  Binding binding(trace.memories.size());
  std::unordered_map<const runtime::Allocation*, int> numbers;
  for (size_t n = 0; n < arguments.size(); ++n) {
    runtime::Allocation& allocation = arguments[n].allocation();
    const View& view = trace.arguments[n];
    const Memory& memory = trace.memories[view.memory];
    const int number = numbers.try_emplace(&allocation, numbers.size()).first->second;
    if (number != view.memory || arguments[n].offset() != view.offset ||
        allocation.bytes() != memory.bytes || !can_bind(allocation) ||
        (!plan.is_open[number] && memory.seen.lock().get() != &allocation)) {
      return std::nullopt;
    }
    binding[number] = bytes_of(allocation);
  }
  for (size_t n = numbers.size(); n < binding.size(); ++n) {
    const Memory& memory = trace.memories[n];
    if (memory.kind == Memory::kConstant) binding[n] = memory.constant;
    if (memory.kind != Memory::kOutside) continue;
    const std::shared_ptr<runtime::Allocation> allocation = memory.seen.lock();
    if (!allocation || !can_bind(*allocation) || numbers.count(allocation.get()) > 0)
      return std::nullopt;
    const runtime::Hold hold(allocation, false);
    if (!hold) return std::nullopt;
    binding[n] = bytes_of(*allocation);
  }
  const auto is_gone = [](const Trace::Draw& draw) { return draw.counter.expired(); };
  if (std::any_of(trace.draws.begin(), trace.draws.end(), is_gone)) return std::nullopt;
  return binding;
}

Replayer::Outcome Replayer::replay(Plan& plan, Binding binding) {
  const Trace& trace = *plan.trace;
  std::vector<std::pair<uint64_t, uint64_t>> taken;
  for (const auto& [weak, count] : trace.draws) {
    const std::shared_ptr<Counter> counter = weak.lock();
    taken.push_back(counter ? counter->take(count) : Counter().take(count));
  }
  for (size_t n = 0; n < binding.size(); ++n) {
    const auto& memory = trace.memories[n];
    if (memory.kind == Memory::kDraws) binding[n] = trace.upload_starts(taken);
    if (memory.kind != Memory::kResult) continue;
    binding[n].emplace(Dims{static_cast<int64_t>(memory.bytes)}, Dtype::kUInt8, trace.device);
  }
  plan.tape->play(binding);
  ++plan.replays;
  plan.mismatches = obstacles_in_a_row_ = tapes_in_a_row_ = 0;

  Outcome outcome{{}, plan.result_label};
  for (size_t n = 0; n < trace.results.size(); ++n) {
    const Array result = trace.results[n].in(*binding[trace.results[n].memory]);
    outcome.results.push_back(trace.are_results_writeable[n] ? result : result.read_only());
  }
  const std::lock_guard lock(report_mutex_);
  ++report_.replays;
  return outcome;
}

void Replayer::run_recorded(Plan& plan, Recorded recorded, const Label& result_label,
                            bool is_check) {
  Trace& trace = recorded.trace;
  std::string difference = plan.trace ? find_difference(*plan.trace, trace) : "";
  if (plan.trace && difference.empty() && result_label != plan.result_label) {
    difference = "gives other values besides arrays from call to call";
  }
  if (plan.trace && difference.empty()) {
    play_for_recording(*plan.tape, trace, recorded.binding);
    for (size_t n = 0; n < plan.is_open.size(); ++n) {
      if (plan.trace->memories[n].seen.lock() != trace.memories[n].seen.lock())
        plan.is_open[n] = true;
    }
    plan.is_trusted = true;
    tapes_in_a_row_ = 0;
    if (is_check || plan.replays_between_checks == 0) {
      plan.replays_between_checks =
          std::clamp(plan.replays_between_checks * kCheckGrowth, kFirstCheck, kLastCheck);
    }
  } else {
    plan.tape = perform_and_tape(trace, recorded.binding);
    plan.is_open.assign(trace.memories.size(), false);
    plan.is_trusted = false;
    plan.result_label = result_label;
    if (is_check) {
      give_up(difference + fmt::format(" (up to {} replays have missed that)", plan.replays));
    } else if (!difference.empty() && ++plan.mismatches == kMostTries) {
      give_up(difference);
    } else if (++tapes_in_a_row_ == kMostTapesInARow) {
      give_up("keeps getting arrays of new shapes, or new values besides arrays");
    }
  }
  plan.trace = std::move(trace);
  plan.replays = 0;
  const std::lock_guard lock(report_mutex_);
  report_.ops = static_cast<int64_t>(plan.trace->steps.size());
  report_.launches = plan.tape->launch_count();
  report_.temporary_bytes = plan.tape->temporary_bytes();
}

Replayer::Outcome Replayer::record(Plan& plan, const Function& function,
                                   const std::vector<Array>& arguments, int device, bool is_check) {
  Outcome outcome;
  const std::optional<std::string> obstacle = Recorder::record_call(
      device, arguments,
      [&] {
        outcome = function(arguments);
        return outcome.results;
      },
      [&](Recorded recorded, const std::string& reason) {
        if (reason.empty()) return run_recorded(plan, std::move(recorded), outcome.label, is_check);
        perform_and_tape(std::move(recorded.trace), recorded.binding);  // for its memory plan
      });
  if (!obstacle) return function(arguments);
  {
    const std::lock_guard lock(report_mutex_);
    ++report_.recordings;
  }
  if (obstacle->empty()) {
    obstacles_in_a_row_ = 0;
  } else if (is_check) {
    give_up(*obstacle + fmt::format(" (up to {} replays have missed that)", plan.replays));
  } else {
    plan.is_trusted = false;
    if (++obstacles_in_a_row_ == kMostTries) give_up(*obstacle);
  }
  return outcome;
}

Replayer::Outcome Replayer::call(const Function& function, const std::vector<Array>& arguments,
                                 const Label& label, size_t passed) {
  // Within another captured call, this one is part of that one's recording.
  if (open_calls > 0) return function(arguments);
  const OpenCall open;
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || has_given_up_) return function(arguments);

  const int device = arguments.empty() ? current_device() : arguments.front().device();
  Plan& plan = plan_for(arguments, label, device);
  const std::vector<Array> arrays =
      plan.trace ? copy_moving_slices(*plan.trace, plan.is_copied, arguments, passed) : arguments;
  std::optional<Binding> binding = plan.is_trusted ? bind(plan, arrays) : std::nullopt;
  const bool is_due = plan.replays >= plan.replays_between_checks || plan.epoch != epoch_;
  if (binding && !is_due) return replay(plan, std::move(*binding));
  const bool is_check = std::exchange(binding, std::nullopt).has_value() && plan.replays > 0;
  plan.epoch = epoch_;
  Outcome outcome = record(plan, function, arrays, device, is_check);
  if (has_given_up_) plans_.clear();
  return outcome;
}

void Replayer::give_up(std::string_view reason) {
  {
    const std::lock_guard lock(report_mutex_);
    if (!has_given_up_.exchange(true)) report_.why_eager = reason;
  }
  if (open_calls > 0) return;  // the plans may be in use
  if (const std::unique_lock lock(mutex_, std::try_to_lock); lock) plans_.clear();
}

CaptureReport Replayer::report() const {
  const std::lock_guard lock(report_mutex_);
  return report_;
}

}  // namespace clarray::engine
