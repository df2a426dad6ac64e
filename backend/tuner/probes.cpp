#include "tuner/probes.h"

#include <cmath>

#include "blas/gemm.h"
#include "clarray/transfer.h"
#include "clarray/views.h"
#include "engine/command.h"
#include "tuner/timing.h"

namespace clarray::blas {
namespace {

constexpr int64_t kSmallestSide = 256, kLargestSide = 8192;

// Operands start at one of this many aligned places.
constexpr int64_t kPlaces = 1024, kAlignment = 16;

// Two operands, two results and CLBlast's copies may take this part of the device's memory.
constexpr uint64_t kSquares = 8, kMemoryPart = 2;

// A matrix on the host, whose `times` is exact.
template <typename T>
struct HostMatrix {
  std::vector<double> times(const std::vector<double>& vector) const {
    const auto columns = static_cast<int64_t>(vector.size());
    std::vector<double> result(rows);
    for (int64_t i = 0; i < rows; ++i) {
      for (int64_t j = 0; j < columns; ++j)
        result[i] += vector[j] * data[is_transposed ? j * rows + i : i * columns + j];
    }
    return result;
  }

  const T* data;
  int64_t rows;
  bool is_transposed;
};

}  // namespace

Probes::Probes(int device, Dtype dtype) : device_(device), dtype_(dtype) {
  const DeviceInfo& info = devices()[device];
  const uint64_t most_bytes =
      std::min(info.memory / kMemoryPart / kSquares, info.max_allocation / 4);
  for (fill(kSmallestSide); side_ < kLargestSide; fill(2 * side_)) {
    const std::pair<Array, Array> pair = operands({{1, side_, side_, side_}}, 0);
    const auto multiply = [&] { return gemm(pair.first, pair.second, dtype); };
    time_calls(device, 1, multiply);
    if (std::min(time_calls(device, 1, multiply), time_calls(device, 1, multiply)) > kLongSeconds ||
        static_cast<uint64_t>(4 * side_ * side_ * itemsize(dtype)) > most_bytes) {
      break;
    }
  }
}

std::vector<Probe> Probes::list(const Tile& tile) const {
  constexpr double kLargeWeight = 4;
  const int64_t s = side_, thin = std::max<int64_t>(s / 64, 16);
  std::vector<Probe> probes;
  for (int64_t n = s / 32; n <= s; n *= 2)
    probes.push_back({{1, n, n, n}, false, 2 * n >= s ? kLargeWeight : 1});
  probes.push_back({{1, s, s, thin}});
  probes.push_back({{1, thin, s, s}});
  probes.push_back({{1, s / 2 - 1, s / 2 - 3, s / 2 + 1}, true});
  if (engine::tuning_of(device_).loops_in_runs) return probes;

  // These give each compute unit one work-group, then two, and so on.
  for (int64_t groups = 1; groups <= kMostResident; ++groups) {
    const int64_t tiles = groups * devices()[device_].compute_units * tile.tiles_in_group();
    const auto down = static_cast<int64_t>(std::sqrt(tiles));
    probes.push_back(
        {{1, std::min(down * tile.rows, s), std::min(tiles / down * tile.columns, s), s / 2}});
  }
  return probes;
}

void Probes::fill(int64_t side) {
  side_ = side;
  while (static_cast<int64_t>(host_.size()) < 2 * side * side + kPlaces * kAlignment) {
    host_.push_back(small_whole_number(random_));
  }
  const Array bytes({static_cast<int64_t>(host_.size())}, Dtype::kInt8, device_);
  upload(bytes, host_.data());
  values_ = engine::copy_as(bytes, dtype_);
}

std::pair<Array, Array> Probes::operands(const Probe& probe, int64_t first) const {
  const auto stack = [&](int64_t rows, int64_t columns, int64_t offset) {
    return values_->view(
        {probe.sizes.matrices, rows, columns},
        probe.is_transposed ? Dims{rows * columns, 1, rows} : Dims{rows * columns, columns, 1},
        offset);
  };
  return {stack(probe.sizes.rows, probe.sizes.terms, first),
          stack(probe.sizes.terms, probe.sizes.columns, first + side_ * side_)};
}

// Freivalds's test: c @ x must equal a @ (b @ x), for a random x.
bool Probes::is_right(const Probe& probe, const Choice& choice) {
  const auto [matrices, rows, columns, terms] = probe.sizes;
  const auto [a, b] = operands(probe, static_cast<int64_t>(random_() % kPlaces) * kAlignment);
  const Array product = gemm(a, b, dtype_, choice);
  const std::vector<float> c = to_vector<float>(engine::as_dtype(product, Dtype::kFloat32));
  std::vector<double> x(columns);
  for (double& value : x) value = static_cast<double>(1 + random_() % 1024);
  for (int64_t n = 0; n < matrices; ++n) {
    const HostMatrix<int8_t> left{&host_[a.offset() + n * rows * terms], rows, probe.is_transposed};
    const HostMatrix<int8_t> right{&host_[b.offset() + n * terms * columns], terms,
                                   probe.is_transposed};
    if (HostMatrix<float>{&c[n * rows * columns], rows, false}.times(x) !=
        left.times(right.times(x)))
      return false;
  }
  return true;
}

double Probes::seconds(const Probe& probe, const Choice& choice) const {
  const std::pair<Array, Array> pair = operands(probe, 0);
  return least_seconds(device_, [&] { return gemm(pair.first, pair.second, dtype_, choice); });
}

}  // namespace clarray::blas
