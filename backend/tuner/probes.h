// The products on which the tuner checks and times a kernel.
#pragma once

#include <random>
#include <vector>

#include "blas/table.h"
#include "clarray/array.h"

namespace clarray::blas {

struct Probe {
  Sizes sizes;
  bool is_transposed = false;  // both operands are
  double weight = 1;           // in the fit
};

// Its operands are small whole numbers, so every right kernel gives the same exact result.
class Probes {
 public:
  Probes(int device, Dtype dtype);

  // Of the largest square, which takes the device a few milliseconds.
  int64_t side() const { return side_; }

  // Those to time a tile on. The first is small, and the squares grow.
  std::vector<Probe> list(const Tile& tile) const;

  // Each check takes other operands, so that a result left in reused memory cannot pass.
  bool is_right(const Probe& probe, const Choice& choice);

  double seconds(const Probe& probe, const Choice& choice) const;

 private:
  void fill(int64_t side);
  std::pair<Array, Array> operands(const Probe& probe, int64_t first) const;

  int device_;
  Dtype dtype_;
  int64_t side_ = 0;
  std::mt19937 random_;
  std::vector<int8_t> host_;
  std::optional<Array> values_;
};

}  // namespace clarray::blas
