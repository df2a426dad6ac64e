#include "clarray/tune.h"

#include <chrono>
#include <cmath>
#include <map>

#include "blas/candidates.h"
#include "blas/table_file.h"
#include "engine/command.h"
#include "runtime/fail.h"
#include "tuner/convolutions.h"
#include "tuner/fitting.h"

namespace clarray {
namespace blas {
namespace {

using Outcome = TuneTrial::Outcome;

constexpr double kFloat32Share = 0.7;  // of the time, on a device that has float64 too

constexpr double kProductsShare = 0.75;  // of a dtype's time; convolutions have the rest

// Each kernel's least time counts, over this many passes if there is time for them.
constexpr int kPasses = 4;

// A kernel is dropped once a large product takes it this many times as long as another. If that is
// CLBlast with our parameters, other parameters would not help.
constexpr double kHopelessRatio = 6;

// Where local memory helps, blocks are slower than the model says on most shapes but squares.
constexpr double kHopelessBlocksRatio = 1.5;

// A stack with ragged edges, whose terms are split.
constexpr Probe kAwkward = {{3, 37, 41, 203}, true};

bool has_failed(const TuneTrial& trial) { return trial.outcome == Outcome::kFailed; }

class Clock {
 public:
  explicit Clock(const TuneOptions& options) : options_(options) {}

  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

  void show(std::string_view what) const {
    if (options_.progress) options_.progress(std::min(seconds() / options_.seconds, 1.0), what);
  }

 private:
  const TuneOptions& options_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// Tunes one dtype.
class Tuner {
 public:
  Tuner(int device, Dtype dtype, const Clock& clock, double deadline)
      : device_(device),
        dtype_(dtype),
        clock_(clock),
        deadline_(clock.seconds() + kProductsShare * (deadline - clock.seconds())),
        end_(deadline),
        probes_(device, dtype) {}

  // The table's entries are tried first, and those that there is no time for still compete. If
  // every kernel fails, the fault may be the device's, and the table stays as it is.
  void run(Table& table, TuneReport& report) {
    std::vector<Entry>& entries = table.entries(dtype_);
    std::vector<Tile> tiles;
    for (const Entry& entry : entries) tiles.push_back(entry.tile);
    for (const Tile& tile : candidate_tiles(device_, dtype_)) {
      if (std::find(tiles.begin(), tiles.end(), tile) == tiles.end()) tiles.push_back(tile);
    }
    for (const Tile& tile : tiles) {
      if (tile.is_clblast() && is_clblast_hopeless_) continue;
      if (!attempt(tile)) ++report.untried;
    }
    for (int pass = 1; pass < kPasses; ++pass) {
      for (Trial& trial : trials_) {
        if (is_complete(trial) && clock_.seconds() < deadline_) measure(trial);
      }
    }
    if (!std::all_of(trials_.begin(), trials_.end(),
                     [](const Trial& trial) { return has_failed(trial.summary); })) {
      entries = select_entries(fitted(entries), probes_.side(), device_);
      table.is_untuned[Table::place(dtype_)] = false;
    }
    for (Trial& trial : trials_) {
      if (is_complete(trial) && find(entries, trial.tile) != nullptr)
        trial.summary.outcome = Outcome::kKept;
      report.trials.push_back(trial.summary);
    }
    if (table.is_untuned[Table::place(dtype_)]) return;
    const auto may_start = [&](std::string_view name) {
      if (clock_.seconds() + longest_trial_[0] / 2 > end_) return false;
      clock_.show(fmt::format("{} {}", name_of(dtype_), name));
      return true;
    };
    tune_convolutions(table, dtype_, device_, probes_.side(), may_start, report);
  }

 private:
  struct Trial {
    Tile tile;
    TuneTrial summary;
    std::vector<Probe> probes;
    std::vector<double> seconds;  // for each probe so far
  };

  template <typename Item>
  static const Item* find(const std::vector<Item>& items, const Tile& tile) {
    const auto found = std::find_if(items.begin(), items.end(),
                                    [&](const Item& item) { return item.tile == tile; });
    return found != items.end() ? &*found : nullptr;
  }

  static bool is_complete(const Trial& trial) {
    return trial.summary.outcome == Outcome::kSlower && trial.seconds.size() == trial.probes.size();
  }

  // False if there is no time, going by the longest trial of its kind. Our own kernels are tried
  // until one has passed, however late.
  bool attempt(const Tile& tile) {
    double& longest = longest_trial_[tile.is_clblast() ? 1 : 0];
    const double start = clock_.seconds();
    const bool is_late = start + std::max(longest, longest_trial_[0]) > deadline_;
    if (is_late && (tile.is_clblast() || std::any_of(trials_.begin(), trials_.end(), is_complete)))
      return false;
    measure(trials_.emplace_back(
        Trial{tile, {dtype_, tile.name(), Outcome::kSlower, "", 0}, probes_.list(tile)}));
    longest = std::max(longest, clock_.seconds() - start);
    return true;
  }

  void measure(Trial& trial) {
    const std::string label = fmt::format("{} {}", name_of(dtype_), trial.summary.kernel);
    const bool is_first = trial.seconds.empty();
    for (size_t n = 0; n < trial.probes.size(); ++n) {
      clock_.show(label);
      try {
        if (is_first && n == 0 && !check(trial, kAwkward, 2 * trial.tile.depth)) return;
        if (is_first && !check(trial, trial.probes[n])) return;
        if (!time(trial, n)) return;
      } catch (const Error& error) {
        if (!is_first) return;  // it has shown that it runs
        trial.summary.outcome = Outcome::kFailed;
        trial.summary.problem = error.what();
        return;
      }
    }
  }

  Choice choice_for(const Tile& tile, const Probe& probe) const {
    return {tile, best_cut({tile, estimate_speed(tile, device_)}, probe.sizes, device_, false)};
  }

  bool check(Trial& trial, const Probe& probe, int64_t chunk = 0) {
    Choice choice = choice_for(trial.tile, probe);
    if (chunk > 0) choice.cut.chunk = chunk;
    if (probes_.is_right(probe, choice)) return true;
    trial.summary.outcome = Outcome::kWrong;
    trial.summary.problem = fmt::format("a wrong result at {} x {} x {}", probe.sizes.rows,
                                        probe.sizes.columns, probe.sizes.terms);
    return false;
  }

  // Returns whether the kernel is worth going on with.
  bool time(Trial& trial, size_t n) {
    const Probe& probe = trial.probes[n];
    const double seconds = probes_.seconds(probe, choice_for(trial.tile, probe));
    if (n == trial.seconds.size()) trial.seconds.push_back(seconds);
    const double least = trial.seconds[n] = std::min(trial.seconds[n], seconds);

    const auto [matrices, rows, columns, terms] = probe.sizes;
    if (rows != columns || rows != terms) return true;
    trial.summary.flops = std::max(trial.summary.flops, 2 * probe.sizes.steps() / least);
    double& best = best_seconds_.try_emplace(rows, least).first->second;
    best = std::min(best, least);
    const bool is_out_of_place =
        trial.tile.family == Family::kBlocks && engine::tuning_of(device_).cooperative;
    const double ratio = is_out_of_place ? kHopelessBlocksRatio : kHopelessRatio;
    const bool is_hopeless = 2 * rows >= probes_.side() && least > ratio * best;
    if (is_hopeless && trial.tile.family == Family::kClblast) is_clblast_hopeless_ = true;
    return !is_hopeless;
  }

  // Old entries that were not tried are scaled as those that were have changed.
  std::vector<Entry> fitted(const std::vector<Entry>& old) const {
    std::vector<Entry> entries;
    double change = 0, count = 0;
    for (const Trial& trial : trials_) {
      if (!is_complete(trial)) continue;
      entries.push_back({trial.tile, fit_speed(trial.tile, trial.probes, trial.seconds, device_)});
      if (const Entry* before = find(old, trial.tile)) {
        change += std::log(entries.back().speed.busy / before->speed.busy);
        ++count;
        entries.back().speed.gathering = before->speed.gathering;
      }
    }
    for (Entry entry : old) {
      if (find(trials_, entry.tile) != nullptr) continue;
      for (const auto& [name, field] : kSpeedTimes)
        entry.speed.*field *= std::exp(change / std::max(count, 1.0));
      entries.push_back(entry);
    }
    return entries;
  }

  int device_;
  Dtype dtype_;
  const Clock& clock_;
  double deadline_, end_;  // for products, and for all
  Probes probes_;
  std::vector<Trial> trials_;
  std::map<int64_t, double> best_seconds_;  // by the side of the square
  std::array<double, 2> longest_trial_{};   // of our own kernels, and of CLBlast's
  bool is_clblast_hopeless_ = false;
};

}  // namespace
}  // namespace blas

TuneReport tune(const TuneOptions& options, int device) {
  if (!std::isfinite(options.seconds) || options.seconds <= 0) {
    fail<ValueError>("tune: the time must be a positive number of seconds, not {}",
                     options.seconds);
  }
  const blas::Clock clock(options);
  blas::TableInUse& in_use = blas::TableInUse::of(device);
  const DeviceInfo& info = devices()[device];
  TuneReport report{blas::prepare_table_folder(info).u8string()};
  blas::Table table = in_use.get();
  for (const Dtype dtype : blas::kTunedDtypes) {
    const bool is_float32 = dtype == Dtype::kFloat32;
    if (!is_float32 && !info.fp64) break;
    if (!is_float32 && clock.seconds() >= options.seconds) {
      report.untried += static_cast<int>(blas::candidate_tiles(device, dtype).size());
      break;
    }
    clock.show(name_of(dtype));
    const double deadline = options.seconds * (is_float32 && info.fp64 ? blas::kFloat32Share : 1);
    blas::Tuner(device, dtype, clock, deadline).run(table, report);
  }

  // A device that has stopped working says nothing of its kernels.
  synchronize(device);
  if (!report.trials.empty() &&
      std::all_of(report.trials.begin(), report.trials.end(), blas::has_failed)) {
    fail<Error>("tune: no kernel ran, so nothing was saved; the first failed with: {}",
                report.trials.front().problem);
  }
  blas::save_table(info, table);
  in_use.set(table);
  return report;
}

}  // namespace clarray
