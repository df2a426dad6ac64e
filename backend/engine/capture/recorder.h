// Turns one thread's commands into a trace, and does not run them. So the arrays that a function
// holds at once, such as all the activations of a network, need not fit in memory.
#pragma once

#include <mutex>
#include <unordered_map>

#include "array/memory_observer.h"
#include "engine/capture/recording.h"
#include "engine/capture/trace.h"
#include "runtime/queue.h"

namespace clarray::engine {

// A trace, and the arrays of the call that it was made from.
struct Recorded {
  Trace trace;
  Binding binding;
};

class Recorder : public MemoryObserver {
 public:
  // Its second argument is empty if a replay would do all that the call did, and else says why not.
  using Run = std::function<void(Recorded, const std::string&)>;

  // Records `call`, which gives its results, and then has `run` run the commands, unless an
  // interruption has. Returns what stands in the way of a replay. It calls neither, and returns
  // nothing, if another thread is recording or this one's memory has an observer.
  static std::optional<std::string> record_call(int device, const std::vector<Array>& arguments,
                                                const std::function<std::vector<Array>()>& call,
                                                const Run& run);

  Recorder(int device, const std::vector<Array>& arguments);

 private:
  friend class RecorderLock;

  Array admit(const Array& unheld) override;
  void note_dropped(runtime::Allocation& /*allocation*/) noexcept override {}

  int number_of(const Array& array);
  int keep(const Array& array);
  int add_memory(Trace::Memory memory, std::optional<Array> held);
  std::string_view find_obstacle(const Array& array) const;
  bool has(const Array& array) const;
  void add(std::string_view op, const KernelCommand& command);
  void add(std::string_view op, const OpaqueCommand& command);
  void read_counter_from_memory(Trace::Step& step);
  void note_obstacle(std::string_view reason);
  void interrupt(std::string_view reason);
  void finish(const std::vector<Array>& results, const Run& run);
  bool keeps_other_arrays(const std::vector<Array>& results) const;
  Recorded take_trace();

  std::mutex mutex_;  // since another thread may interrupt
  bool is_on_ = true;
  std::shared_ptr<runtime::Queue> queue_;
  Trace trace_;
  Binding held_;  // those that were there before, whose own commands may still be in the window
  std::vector<std::weak_ptr<runtime::Allocation>> made_;
  std::unordered_map<const runtime::Allocation*, int> numbers_;
  std::vector<std::pair<uint64_t, uint64_t>> taken_;  // for each of the trace's draws
  int draws_memory_ = -1;
  std::string obstacle_;
};

}  // namespace clarray::engine
