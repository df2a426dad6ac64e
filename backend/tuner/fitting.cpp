#include "tuner/fitting.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/command.h"

namespace clarray::blas {
namespace {

constexpr int kSampleSize = 400;

// A tile is kept if it takes this share off the geometric mean of the sample's times, for each
// second that a compile takes.
constexpr double kLeastGain = 0.03;

// Sizes that are spread evenly on a log scale, with some stacks of small matrices.
std::vector<Sizes> sample_sizes(int64_t side) {
  std::mt19937 random;
  const auto between = [&](int64_t least, int64_t most) {
    const double share = static_cast<double>(random()) / std::mt19937::max();
    return std::lround(static_cast<double>(least) *
                       std::pow(static_cast<double>(most) / static_cast<double>(least), share));
  };
  std::vector<Sizes> sample;
  for (int n = 0; n < kSampleSize; ++n) {
    const bool is_stack = n % 4 == 0, is_large = n % 4 == 1;
    const int64_t least = is_large ? side / 4 : 8, most = is_stack ? side / 8 : 2 * side;
    sample.push_back({is_stack ? between(8, side) : 1, between(least, most), between(least, most),
                      between(least, is_stack ? most : 2 * most)});
  }
  return sample;
}

struct Fit {
  // The estimate settles only what the timings leave open.
  double misfit(const Speed& speed) const {
    constexpr double kEstimateWeight = 4e-4;
    const auto squared_log = [](double ratio) { return std::log(ratio) * std::log(ratio); };
    double total = 0;
    for (size_t n = 0; n < probes.size(); ++n) {
      total +=
          probes[n].weight *
          squared_log(best_cut({tile, speed}, probes[n].sizes, device, false).seconds / seconds[n]);
    }
    for (const auto& [name, time] : kSpeedTimes)
      total += kEstimateWeight * squared_log(speed.*time / estimate.*time);
    return total;
  }

  // One time after another, on a log scale, in ever shorter strides.
  Speed search(int resident) const {
    constexpr int kSweeps = 200;
    Speed best = estimate;
    best.resident = resident;
    double least = misfit(best), stride = 1;
    for (int sweep = 0; sweep < kSweeps; ++sweep, stride *= 0.97) {
      for (const auto& [name, time] : kSpeedTimes) {
        for (const double factor : {std::exp(stride), std::exp(-stride)}) {
          Speed moved = best;
          moved.*time *= factor;
          if (const double now = misfit(moved); now < least)
            std::tie(best, least) = std::pair(moved, now);
        }
      }
    }
    return best;
  }

  Tile tile;
  Speed estimate;
  const std::vector<Probe>& probes;
  const std::vector<double>& seconds;
  int device;
};

}  // namespace

Speed fit_speed(const Tile& tile, const std::vector<Probe>& probes,
                const std::vector<double>& seconds, int device) {
  const Fit fit{tile, estimate_speed(tile, device), probes, seconds, device};
  Speed best = fit.search(1);
  for (int resident = 2; resident <= kMostResident && !engine::tuning_of(device).loops_in_runs;
       ++resident) {
    const Speed speed = fit.search(resident);
    if (fit.misfit(speed) < fit.misfit(best)) best = speed;
  }
  return best;
}

std::vector<Entry> select_entries(const std::vector<Entry>& entries, int64_t side, int device) {
  const std::vector<Sizes> sample = sample_sizes(side);
  std::vector<Entry> kept;
  const auto cost_with = [&](const Entry& entry) {
    std::vector<Entry> more = kept;
    more.push_back(entry);
    double total = 0;
    for (const Sizes& sizes : sample)
      total += std::log(choose(more, sizes, device, Reading::kForClblastToo)->score());
    return total / kSampleSize;
  };
  const auto cheapest = [&](bool is_clblast, const auto& cost) {
    std::pair<const Entry*, double> best{nullptr, INFINITY};
    for (const Entry& entry : entries) {
      if (entry.tile.is_clblast() != is_clblast) continue;
      if (const double now = cost(entry); now < best.second) best = {&entry, now};
    }
    return best;
  };
  const double least_gain = kLeastGain * engine::tuning_of(device).compile_seconds;
  double least = INFINITY;
  for (auto next = cheapest(false, cost_with); next.second < least - least_gain;
       next = cheapest(false, cost_with)) {
    kept.push_back(*next.first);
    least = next.second;
  }

  // CLBlast serves large products, with one set of parameters, since each change of them is slow.
  const Entry* clblast = cheapest(true, [&](const Entry& entry) {
                           return best_cut(entry, {1, side, side, side}, device).seconds;
                         }).first;
  if (clblast != nullptr && cost_with(*clblast) < least) kept.push_back(*clblast);
  return kept;
}

}  // namespace clarray::blas
