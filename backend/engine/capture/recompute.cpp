#include "engine/capture/recompute.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/stages.h"

namespace clarray::engine {
namespace {

using Step = Trace::Step;
using View = Trace::View;

// A smaller array saves too little to be worth a launch.
constexpr uint64_t kLeastBytes = 1 << 20;

// One per cent more time must save so many per cent of memory. The second price holds if the step
// would otherwise take more than half of the device.
constexpr double kPriceOfTime = 3, kPriceIfCrowded = 0.25;

// Bounds on the search: the arrays that may be made again, and the steps that it may walk through.
constexpr size_t kMostCandidates = 1024;
constexpr size_t kMostVisits = 20'000'000;

// The search first counts a norm of the memory in use over time, which sees the gain of lowering
// one of two equal peaks, and lets time be cheap. It ends with the peak itself, at the full price.
struct Round {
  int squarings;  // the norm's power is 2 to this; -1 for the peak
  double share_of_price;
};
constexpr Round kRounds[] = {{3, 0.5}, {5, 1}, {-1, 1}};

// A library's work is opaque, and a user's kernel with a raw output may add with float atomics.
bool gives_same_bits(const Step& step) {
  if (step.is_opaque() || step.kernel.body->may_fault) return false;
  const dialect::Body& body = *step.kernel.body;
  const bool is_ours = body.core || !step.kernel.geometry.numbers.empty();
  return is_ours || std::none_of(body.parameters.begin(), body.parameters.end(), [](auto each) {
           return each.passing == dialect::Passing::kRawOutput;
         });
}

// An elementwise step's loads and stores mostly vanish into its neighbours', so only its result
// counts.
double estimate_seconds(const Step& step, const Tuning& tuning) {
  double bytes = 0;
  Step::for_views(step, [&](const View& view) {
    if (view.is_written) bytes += static_cast<double>(view.shape.product() * itemsize(view.dtype));
  });
  const double steps = step.is_opaque() ? step.opaque.steps : step.kernel.geometry.steps;
  return tuning.launch_seconds + steps / tuning.steps_per_second + bytes / tuning.bytes_per_second;
}

class Planner {
 public:
  Planner(const Trace& trace, const Tuning& tuning)
      : trace_(trace), memories_(trace.memories.size()), is_dropped_(memories_.size()) {
    for (int n = 0; n < static_cast<int>(trace.steps.size()); ++n) add_step(n, tuning);
    schedule();
    const std::vector<double>& bytes = bytes_in_use();
    turn_ = static_cast<int>(std::max_element(bytes.begin(), bytes.end()) - bytes.begin());
    find_candidates();
  }

  // Climbs by dropping or keeping one array at a time.
  void search(double price) {
    size_t visits = 0;
    for (const auto& [squarings, share] : kRounds) {
      double best = cost(squarings, price * share);
      for (bool has_gained = true; has_gained;) {
        has_gained = false;
        for (const int memory : candidates_) {
          if ((visits += order_.size()) > kMostVisits) return;
          is_dropped_[memory].flip();
          const double tried = cost(squarings, price * share);
          if (tried < best) {
            best = tried;
            has_gained = true;
          } else {
            is_dropped_[memory].flip();
          }
        }
      }
    }
  }

  double peak_bytes() {
    schedule();
    const std::vector<double>& bytes = bytes_in_use();
    return *std::max_element(bytes.begin(), bytes.end());
  }

  void rewrite(Trace& trace) {
    schedule();
    std::vector<int> copy_of(memories_.size(), -1);
    std::vector<Step> steps;
    steps.reserve(order_.size());
    for (const Turn& turn : order_) {
      Step::for_views(steps.emplace_back(trace.steps[turn.step]), [&](View& view) {
        if (!turn.is_late || !is_remade_[view.memory]) return;
        if (copy_of[view.memory] < 0) {
          copy_of[view.memory] = static_cast<int>(trace.memories.size());
          trace.memories.push_back({Trace::Memory::kTemporary, trace.memories[view.memory].bytes});
        }
        view.memory = copy_of[view.memory];
      });
    }
    trace.steps = std::move(steps);
  }

 private:
  struct Memory {
    std::vector<int> writers;
    int first_read = INT32_MAX, last_use = -1;  // `first_read` is by a step that does not write it
    bool can_be_remade = true;
  };

  struct Work {
    std::vector<int> memories;
    double seconds;
  };

  struct Turn {
    int step;
    bool is_late;  // after the peak, so it uses the copies of what is remade
  };

  void add_step(int number, const Tuning& tuning) {
    const Step& step = trace_.steps[number];
    Work& work = work_.emplace_back(Work{{}, estimate_seconds(step, tuning)});
    std::vector<int> written;
    Step::for_views(step, [&](const View& view) {
      work.memories.push_back(view.memory);
      if (view.is_written) written.push_back(view.memory);
    });
    for (const int each : work.memories) {
      Memory& memory = memories_[each];
      memory.last_use = number;
      if (std::find(written.begin(), written.end(), each) == written.end()) {
        memory.first_read = std::min(memory.first_read, number);
      } else if (memory.writers.empty() || memory.writers.back() != number) {
        memory.writers.push_back(number);
        memory.can_be_remade = memory.can_be_remade && written.size() == 1 &&
                               gives_same_bits(step) && memory.first_read > number;
      }
    }
  }

  // Arrays that die before the peak are remade whenever one that is dropped needs them.
  void find_candidates() {
    for (int n = 0; n < static_cast<int>(memories_.size()); ++n) {
      const Memory& memory = memories_[n];
      if (trace_.memories[n].kind == Trace::Memory::kTemporary && bytes_of(n) >= kLeastBytes &&
          memory.can_be_remade && !memory.writers.empty() && memory.writers.back() <= turn_) {
        candidates_.push_back(n);
      }
    }
    std::stable_sort(candidates_.begin(), candidates_.end(),
                     [&](int a, int b) { return bytes_of(a) > bytes_of(b); });
    candidates_.resize(std::min(candidates_.size(), kMostCandidates));
    for (const int memory : candidates_) is_dropped_[memory] = memories_[memory].last_use <= turn_;
    candidates_.erase(std::remove_if(candidates_.begin(), candidates_.end(),
                                     [&](int memory) { return is_dropped_[memory]; }),
                      candidates_.end());
  }

  uint64_t bytes_of(int memory) const { return trace_.memories[memory].bytes; }

  // Adds the steps that make a dropped array again. False if a source has changed by then.
  bool remake(int memory, int before) {
    if (!is_dropped_[memory] || is_remade_[memory]) return true;
    is_remade_[memory] = true;
    for (const int writer : memories_[memory].writers) {
      for (const int source : work_[writer].memories) {
        if (source == memory) continue;
        const std::vector<int>& writers = memories_[source].writers;
        const auto change = std::upper_bound(writers.begin(), writers.end(), writer);
        if ((change != writers.end() && *change < before) || !remake(source, before)) return false;
      }
      order_.push_back({writer, true});
    }
    return true;
  }

  bool schedule() {
    order_.clear();
    is_remade_.assign(memories_.size(), false);
    for (int step = 0; step < static_cast<int>(work_.size()); ++step) {
      for (const int memory : work_[step].memories) {
        if (step > turn_ && !remake(memory, step)) return false;
      }
      order_.push_back({step, step > turn_});
    }
    return true;
  }

  // The temporaries' bytes at each turn. The copy of memory n is n + memories_.size().
  const std::vector<double>& bytes_in_use() {
    const size_t count = memories_.size();
    lives_.assign(2 * count, {-1, -1});
    for (int n = 0; n < static_cast<int>(order_.size()); ++n) {
      for (const int memory : work_[order_[n].step].memories) {
        auto& [first, last] =
            lives_[memory + (order_[n].is_late && is_remade_[memory] ? count : 0)];
        if (first < 0) first = n;
        last = n;
      }
    }
    bytes_.assign(order_.size() + 1, 0);
    for (size_t n = 0; n < lives_.size(); ++n) {
      const Trace::Memory& memory = trace_.memories[n % count];
      if (lives_[n].first < 0) continue;
      const bool is_temporary = memory.kind == Trace::Memory::kTemporary;
      bytes_[is_temporary ? lives_[n].first : 0] += static_cast<double>(memory.bytes);
      if (is_temporary) bytes_[lives_[n].second + 1] -= static_cast<double>(memory.bytes);
    }
    std::partial_sum(bytes_.begin(), bytes_.end(), bytes_.begin());
    return bytes_;
  }

  double cost(int squarings, double price) {
    if (!schedule()) return HUGE_VAL;
    double seconds = 0;
    for (const Turn& turn : order_) seconds += work_[turn.step].seconds;
    const std::vector<double>& bytes = bytes_in_use();
    const double peak = std::max(*std::max_element(bytes.begin(), bytes.end()), 1.0);
    double sum = 0;
    for (size_t n = 0; n < bytes.size() && squarings >= 0; ++n) {
      double share = bytes[n] / peak;
      for (int k = 0; k < squarings; ++k) share *= share;
      sum += share;
    }
    const double above_peak = squarings < 0 ? 0 : std::ldexp(std::log(sum), -squarings);
    return std::log(peak) + above_peak + price * std::log(seconds);
  }

  const Trace& trace_;
  std::vector<Memory> memories_;
  std::vector<Work> work_;
  int turn_ = INT32_MAX;  // the step at the peak, before anything is dropped
  std::vector<int> candidates_;
  std::vector<bool> is_dropped_, is_remade_;
  std::vector<Turn> order_;
  std::vector<std::pair<int, int>> lives_;
  std::vector<double> bytes_;
};

}  // namespace

void recompute_to_save_memory(Trace& trace, const Tuning& tuning, uint64_t capacity) {
  if (trace.steps.empty()) return;
  Planner planner(trace, tuning);
  planner.search(kPriceOfTime);
  if (2 * planner.peak_bytes() > static_cast<double>(capacity)) planner.search(kPriceIfCrowded);
  planner.rewrite(trace);
  drop_dead_steps(trace);  // an array may now be used only through its copy
}

}  // namespace clarray::engine
