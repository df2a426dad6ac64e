// Each tile, with each way of loading, on the sizes at which its loops end.
#include <fmt/core.h>

#include <cfloat>
#include <set>

#include "blas/candidates.h"
#include "blas/clblast_parameters.h"
#include "engine/command.h"
#include "engine/tuning.h"
#include "product_support.h"

namespace clarray::test {
namespace {

constexpr Dtype kFloat32 = Dtype::kFloat32;
constexpr int kRandomTiles = 24;

struct Case {
  std::string name() const {
    return fmt::format("{}_{}_{}_{}", path.name(), name_of(dtype), a.name(), b.name());
  }
  friend void PrintTo(const Case& test, std::ostream* stream) { *stream << test.name(); }

  Path path;
  Dtype dtype;
  Storage a, b;
};

// All four transposes, and each width of each operand in both directions. Neighbouring pairs have
// both directions too.
constexpr std::pair<Storage, Storage> kDense[] = {
    {{false, 4}, {false, 4}}, {{true, 1}, {true, 1}},  {{false, 1}, {true, 2}},
    {{true, 2}, {false, 1}},  {{false, 2}, {true, 4}}, {{true, 4}, {false, 2}}};

// Strided, reversed and broadcast, within runs and between them.
constexpr std::pair<Storage, Storage> kIrregular[] = {
    {{false, 1, -1, -1}, {true, 1, 2}},     {{true, 1, 3}, {false, 1, -2, -1}},
    {{false, 4, 1, -1}, {false, 4, 1, -1}}, {{true, 2, 1, -1}, {true, 2, 1, -1}},
    {{false, 4, 1, 0}, {false, 1, 0}},      {{false, 1, 0}, {false, 4, 1, 0}},
    {{false, 1, 0, 0}, {true, 1, 0, 0}}};

// Its sizes are small, since a compiler unrolls the loops over them.
Tile random_tile(std::mt19937& generator) {
  const auto any = [&](int most) { return static_cast<int>(generator() % most) + 1; };
  const auto power = [&](int most) { return 1 << (any(most + 1) - 1); };
  const engine::Tuning& tuning = engine::tuning_of(0);
  const int kind = any(8);
  const bool has_clblast = blas::can_run_clblast(0, kFloat32);
  const Family family = kind == 1 && has_clblast         ? Family::kClblast
                        : kind > 3 && tuning.cooperative ? Family::kTiles
                                                         : Family::kBlocks;
  while (true) {
    Tile tile{family, power(7), power(7), power(6), power(4), power(4), power(4), power(8)};
    if (family == Family::kBlocks) {
      tile = {family, 0, 0, any(40), any(9), any(32), tile.lanes, any(2) == 1 ? 1 : any(70)};
      tile.rows = tile.item_rows * any(4);
      tile.columns = tile.item_columns * any(3);
    }
    const int steps = tile.item_rows * tile.item_columns * tile.depth;
    const int loads = (tile.rows + tile.columns) * tile.depth / tile.group_size;
    const bool is_small = steps <= 2048 && (family == Family::kBlocks || loads <= 64);
    if (is_small && tile.is_valid() && tile.suits(0, kFloat32)) return tile;
  }
}

std::vector<Case> cases() {
  std::vector<Case> all;
  std::set<std::string> names;
  const auto add = [&](const Path& path, Dtype dtype, const std::pair<Storage, Storage>& storages) {
    const Case test{path, dtype, storages.first, storages.second};
    if (names.insert(test.name()).second) all.push_back(test);
  };
  if (!is_full_grid()) {
    for (const auto& storages : {kDense[0], kDense[1], kIrregular[0]}) {
      add(paths()[0], kFloat32, storages);
    }
    return all;
  }

  size_t turn = 0;
  const auto next = [&] { return kDense[turn++ % std::size(kDense)]; };
  for (const Dtype dtype : blas::kTunedDtypes) {
    if (!has_dtype(dtype)) continue;
    for (const Tile& tile : blas::candidate_tiles(0, dtype)) {
      add({tile}, dtype, next());
      if (dtype == kFloat32) add({tile}, dtype, next());
    }
  }
  for (const auto& storages : kDense) {
    for (const Tile& tile : blas::default_tiles(0, kFloat32)) add({tile}, kFloat32, storages);
    for (const Path& path : paths()) add(path, kFloat32, storages);
  }
  for (const Path& path : paths()) {
    if (path.tile && path.tile->is_clblast()) continue;
    for (const auto& storages : kIrregular) add(path, kFloat32, storages);
  }
  std::mt19937 generator(0);
  for (int n = 0; n < kRandomTiles; ++n) add({random_tile(generator)}, kFloat32, next());
  return all;
}

class ProductTile : public testing::TestWithParam<Case> {
 protected:
  // Rounds to whole loads: up, but down from one below an edge. Sizes of one would take other
  // kernels.
  Sizes fitted(const Sizes& sizes) const {
    const auto fit = [](int64_t size, int width) {
      return std::max<int64_t>((size % 4 == 3 ? size : size + width - 1) / width * width,
                               std::max(width, 2));
    };
    const Storage &a = case_.a, &b = case_.b;
    return {fit(sizes.m, a.by_columns ? a.width : 1), fit(sizes.n, b.by_columns ? 1 : b.width),
            fit(sizes.k, std::max(a.by_columns ? 1 : a.width, b.by_columns ? b.width : 1))};
  }

  template <typename Values>
  std::pair<Stack, Stack> operands(const Sizes& sizes, const Values& values) const {
    const auto [m, n, k] = fitted(sizes);
    return {place(values(m, k), case_.a, case_.dtype), place(values(k, n), case_.b, case_.dtype)};
  }

  void check_edges() const {
    const int64_t rows = tile_.rows, columns = tile_.columns, depth = tile_.depth;
    const int64_t down = tile_.item_rows, across = tile_.item_columns;
    std::vector<Sizes> edges = {{2, 2, 2}, {rows + 1, columns + 1, 3}, several_rounds_};
    for (const int64_t by : {-1, 0, 1}) {
      edges.push_back({rows + by, across - by, depth + by});
      edges.push_back({down + by, columns + by, depth - by});
    }
    for (const Sizes& sizes : edges) {
      const auto [a, b] = operands(sizes, small_integers);
      EXPECT_TRUE(equals(case_.path.multiply(a.array, b.array), product_of(a, b)))
          << "with " << a.values.cols() << " terms";
    }
  }

  // The corners are what padding repeats, or multiplies by zero. No other value is zero.
  void check_infinity_and_nan() const {
    const auto [a, b] = operands(several_rounds_, [](int64_t rows, int64_t columns) {
      Table table = small_integers(rows, columns) + 5;
      table(0, 0) = table(rows - 1, columns - 1) = INFINITY;
      if (rows > 2 && columns > 2) table(rows / 2, columns / 2) = NAN;
      return table;
    });
    EXPECT_TRUE(equals(case_.path.multiply(a.array, b.array), product_of(a, b)));
  }

  // Fractions, which show the precision of the sums and any change in their order.
  void check_rounding() const {
    const auto [a, b] = operands(several_rounds_, positive_floats);
    const double epsilon = case_.dtype == kFloat32 ? kFloatEpsilon : DBL_EPSILON;
    const Array c = case_.path.multiply(a.array, b.array);
    EXPECT_TRUE(matches(c, product_of(a, b), epsilon * static_cast<double>(a.values.cols())));
    EXPECT_EQ(bytes_of(case_.path.multiply(a.array, b.array)), bytes_of(c));
  }

  Case case_ = GetParam();
  Tile tile_ = case_.path.tile.value_or(Tile{Family::kBlocks, 16, 16, 16, 4, 4, 4, 1});
  Sizes several_rounds_{2 * tile_.item_rows + 1, 2 * tile_.item_columns + 1, 2 * tile_.depth + 1};
};

// The checks are one test because they share kernels, which each shard would compile again.
TEST_P(ProductTile, MatchesEigen) {
  ASSERT_TRUE(tile_.is_valid());
  check_edges();
  check_infinity_and_nan();
  check_rounding();
}

INSTANTIATE_TEST_SUITE_P(, ProductTile, testing::ValuesIn(cases()), ByName());

}  // namespace
}  // namespace clarray::test
