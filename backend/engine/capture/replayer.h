// Decides, for each call of a captured function, whether to replay, record or run it eagerly.
#pragma once

#include <list>
#include <mutex>

#include "clarray/capture.h"
#include "engine/capture/recorder.h"
#include "engine/capture/tape.h"

namespace clarray::engine {

class Replayer {
 public:
  // Stands for all that a call takes or gives besides arrays. Equal things have the same address.
  using Label = std::shared_ptr<const void>;

  struct Outcome {
    std::vector<Array> results;
    Label label;
  };
  using Function = std::function<Outcome(const std::vector<Array>&)>;

  // The function takes the first `passed` arguments as it gets them, which may be as copies. It
  // finds the rest by itself.
  Outcome call(const Function& function, const std::vector<Array>& arguments, const Label& label,
               size_t passed);

  // Records the next call of each plan, and compares it.
  void check_soon() { ++epoch_; }

  // All later calls run eagerly. `reason` completes "The function ...".
  void give_up(std::string_view reason);

  bool has_given_up() const { return has_given_up_; }
  CaptureReport report() const;

 private:
  struct Plan {
    Label label, result_label;
    std::vector<Trace::View> signature;
    std::vector<bool> is_copied;  // of each argument: it is a slice that moves from call to call

    std::optional<Trace> trace;  // the last that a replay could repeat
    std::shared_ptr<Tape> tape;
    bool is_trusted = false;  // two traces in a row were the same
    // Of each argument's memory: two have stood there, so the function does not also find it by
    // itself.
    std::vector<bool> is_open;
    int mismatches = 0;
    int64_t replays = 0, replays_between_checks = 0;  // since the last check, and until the next
    uint64_t epoch = 0;
  };

  Plan& plan_for(const std::vector<Array>& arguments, const Label& label, int device);
  std::optional<Binding> bind(const Plan& plan, const std::vector<Array>& arguments) const;
  Outcome replay(Plan& plan, Binding binding);
  Outcome record(Plan& plan, const Function& function, const std::vector<Array>& arguments,
                 int device, bool is_check);
  void run_recorded(Plan& plan, Recorded recorded, const Label& result_label, bool is_check);

  std::mutex mutex_;       // a second thread does not wait for it, but runs eagerly
  std::list<Plan> plans_;  // the last used comes first
  int obstacles_in_a_row_ = 0, tapes_in_a_row_ = 0;
  std::atomic<uint64_t> epoch_{0};
  std::atomic<bool> has_given_up_{false};

  mutable std::mutex report_mutex_;
  CaptureReport report_;
};

}  // namespace clarray::engine
