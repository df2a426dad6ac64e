#include "blas/tuner/fitting.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace clarray::blas {
namespace {

constexpr int kSampleSize = 400;

// A tile is kept if it takes this much off the geometric mean of the sample's times.
constexpr double kLeastGain = 0.002;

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

}  // namespace

// A coordinate search on a log scale. The largest products count most.
Speed fit_speed(const Tile& tile, const std::vector<Probe>& probes,
                const std::vector<double>& seconds, int device) {
  Entry entry{tile, estimate_speed(tile, device)};
  const auto misfit = [&] {
    double total = 0;
    for (size_t n = 0; n < probes.size(); ++n) {
      const double error =
          std::log(best_cut(entry, probes[n].sizes, device, false).seconds / seconds[n]);
      total += error * error * (n + 2 >= probes.size() ? 4 : 1);
    }
    return total;
  };
  constexpr int kSweeps = 400;
  constexpr double kShrink = 0.985, kLeastImprovement = 1e-6;
  double least = misfit(), stride = 1;
  for (int sweep = 0; sweep < kSweeps; ++sweep, stride *= kShrink) {
    for (const auto& [name, time] : kSpeedFields) {
      for (const double factor : {std::exp(stride), std::exp(-stride)}) {
        const double before = std::exchange(entry.speed.*time, entry.speed.*time * factor);
        if (const double now = misfit(); now < least - kLeastImprovement) {
          least = now;
        } else {
          entry.speed.*time = before;
        }
      }
    }
  }
  return entry.speed;
}

// Greedily. CLBlast keeps one set of parameters, since each change of them is slow.
std::vector<Entry> select_entries(const std::vector<Entry>& entries, int64_t side, int device) {
  const std::vector<Sizes> sample = sample_sizes(side);
  std::vector<Entry> kept;
  const auto cost = [&] {
    double total = 0;
    for (const Sizes& sizes : sample) total += std::log(choose(kept, sizes, device, true)->score());
    return total / kSampleSize;
  };
  double least = INFINITY;
  const auto add_best = [&](bool is_clblast, double least_gain) {
    const Entry* best = nullptr;
    double to_beat = least - least_gain;
    for (const Entry& entry : entries) {
      if (entry.tile.is_clblast() != is_clblast) continue;
      kept.push_back(entry);
      if (const double now = cost(); now < to_beat)
        std::tie(best, to_beat) = std::pair(&entry, now);
      kept.pop_back();
    }
    if (best == nullptr) return false;
    kept.push_back(*best);
    least = to_beat;
    return true;
  };
  while (add_best(false, kLeastGain)) {
  }
  add_best(true, 0);
  return kept;
}

}  // namespace clarray::blas
