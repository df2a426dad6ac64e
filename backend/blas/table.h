// The kernels that a device multiplies with, and the choice among them.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "blas/cost.h"

namespace clarray::blas {

// For sums of four bytes and of eight.
struct Table {
  std::vector<Entry>& entries(Dtype dtype) { return by_size[place(dtype)]; }
  const std::vector<Entry>& entries(Dtype dtype) const { return by_size[place(dtype)]; }
  static int place(Dtype dtype) { return itemsize(dtype) / 8; }

  std::array<std::vector<Entry>, 2> by_size;
  std::array<bool, 2> is_untuned{};  // so the defaults serve
  std::array<PassSpeed, 2> passes{};
};

inline constexpr std::array kTunedDtypes = {Dtype::kFloat32, Dtype::kFloat64};

struct Choice {
  // The predicted time, less the 20% by which CLBlast may be slower and still serve.
  double score() const { return cut.seconds / (tile.is_clblast() ? 1.2 : 1); }

  Tile tile;
  Cut cut;
};

// How a product's factors lie, which decides the kernels that can read them.
enum class Reading : uint8_t { kForClblastToo, kStrided, kGatheredLines, kGatheredTerms };

// The entry with the least score, if any may serve.
std::optional<Choice> choose(const std::vector<Entry>& entries, const Sizes& sizes, int device,
                             Reading reading);

// A device's table: the user's tuning, or else the one shipped for it, or else the defaults.
class TableInUse {
 public:
  static TableInUse& of(int device);
  explicit TableInUse(int device);

  Table get() const;
  void set(Table table);

  // The same sizes always get the same choice, until the table changes.
  std::optional<Choice> choose(const Sizes& sizes, Dtype dtype, Reading reading);

  PassSpeed passes(Dtype dtype) const;

  // Leaves out a tile that the driver has refused for one dtype.
  void remove(const Tile& tile, Dtype dtype);

 private:
  std::vector<Entry> usable(Dtype dtype);

  int device_;
  mutable std::mutex mutex_;
  Table table_;
  std::map<Dtype, std::vector<Tile>> refused_;
  std::map<std::array<int64_t, 6>, std::optional<Choice>> choices_;
};

}  // namespace clarray::blas
