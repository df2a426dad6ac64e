// Products that are shared out: over matrices, over chunks and slabs of terms, and over launches.
#include "engine/command.h"
#include "engine/tuning.h"
#include "product_support.h"

namespace clarray::test {
namespace {

// Both operands lie by columns, as in one of the quick cases of ProductTile.
std::pair<Stack, Stack> stacks(const Sizes& sizes, const Dims& a_batch = {},
                               const Dims& b_batch = {}) {
  const auto stack = [](int64_t rows, int64_t columns, const Dims& batch) {
    return place(small_integers(batch.product() * rows, columns), kByColumns, Dtype::kFloat32,
                 batch);
  };
  return {stack(sizes.m, sizes.k, a_batch), stack(sizes.k, sizes.n, b_batch)};
}

// While it lives, the device seems so slow and small that a launch takes the least that it can.
class ShortLaunches {
 public:
  ShortLaunches() {
    synchronize();
    tuning_.steps_per_launch = 1;
    tuning_.busy_items = 100;
  }
  ShortLaunches(const ShortLaunches&) = delete;
  ShortLaunches& operator=(const ShortLaunches&) = delete;
  ~ShortLaunches() {
    drain_devices();
    tuning_ = before_;
  }

 private:
  engine::Tuning& tuning_ = const_cast<engine::Tuning&>(engine::tuning_of(0));
  engine::Tuning before_ = tuning_;
};

class ProductPath : public testing::TestWithParam<Path> {
 protected:
  void check(const Sizes& sizes, const Dims& a_batch = {}, const Dims& b_batch = {}) const {
    const auto [a, b] = stacks(sizes, a_batch, b_batch);
    EXPECT_TRUE(equals(path_.multiply(a.array, b.array), product_of(a, b)))
        << to_string(a.array.shape()) << " times " << to_string(b.array.shape());
  }

  Path path_ = GetParam();
};

TEST_P(ProductPath, MultipliesStacks) {
  const Sizes sizes{9, 11, 19};
  check(sizes, {3}, {3});
  check(sizes, {3}, {});
  check(sizes, {1}, {3});
}

TEST_P(ProductPath, BroadcastsSeveralBatchAxes) {
  if (path_.tile && path_.tile->is_clblast()) GTEST_SKIP() << "CLBlast takes one batch axis";
  const Sizes sizes{5, 7, 6};
  check(sizes, {2, 1}, {3});
  check(sizes, {3, 2}, {3, 2});
  if (is_full_grid()) check(sizes, {2, 1, 4}, {3, 1});
}

TEST_P(ProductPath, TakesSizesOfOne) {
  if (!is_full_grid()) GTEST_SKIP() << "`matmul` gives these to the reduction";
  for (const Sizes& sizes : {Sizes{1, 1, 1}, {1, 9, 70}, {33, 1, 5}, {6, 7, 1}, {1, 1, 37}}) {
    check(sizes);
  }
}

// CLBlast halves the longest side, and accumulates where that is the terms.
TEST_P(ProductPath, IsCutIntoShortLaunches) {
  const ShortLaunches short_launches;
  std::vector<Sizes> all = {{259, 3, 5}, {3, 259, 5}, {3, 5, 259}};
  if (path_.is_core()) {
    const Tile& tile = *path_.tile;
    all = {{2 * blas::wave_of(tile, 0) * tile.tiles_in_group() * tile.rows + 1, 3, 5}};
  } else if (!path_.tile) {
    all = {{267, 67, 5}};
  }
  for (const Sizes& sizes : all) {
    Profile profile;
    check(sizes);
    const auto is_launch = testing::Field(&ProfileEntry::name, "matmul");
    EXPECT_THAT(profile.stop(), testing::Contains(is_launch).Times(testing::Ge(3)));
  }
}

INSTANTIATE_TEST_SUITE_P(, ProductPath, testing::ValuesIn(paths()), ByName());

using ProductCut = ProductPath;

TEST_P(ProductCut, SplitsTermsIntoChunksAndSlabs) {
  const int64_t depth = path_.tile->depth, terms = 5 * depth + 3;
  const auto [a, b] = stacks({7, 9, terms}, {2}, {2});
  const Table expected = product_of(a, b);
  for (const auto& [chunk, slab] :
       {std::pair(2 * depth, 6 * depth), {2 * depth, 2 * depth}, {depth, 3 * depth}}) {
    EXPECT_TRUE(equals(path_.multiply(a.array, b.array, chunk, slab), expected))
        << "in chunks of " << chunk << " and slabs of " << slab;
  }
}

TEST_P(ProductCut, SplitTermsGiveTheSameBitsOnEveryRun) {
  const int64_t depth = path_.tile->depth, terms = 5 * depth + 3;
  const Array a = place(positive_floats(14, terms), kByColumns).array;
  const Array b = place(positive_floats(terms, 9), kByColumns).array;
  const auto run = [&] { return bytes_of(path_.multiply(a, b, depth, 3 * depth)); };
  const std::vector<uint8_t> first = run();
  for (int n = 0; n < 3; ++n) EXPECT_EQ(run(), first);
}

// These shrink a CPU's tiles, and split long sums.
TEST_P(ProductCut, TakesTheCutsOfTheCostModel) {
  const Tile& tile = *path_.tile;
  for (const Sizes& sizes : {Sizes{tile.rows + 3, tile.item_columns + 1, 5}, {3, 5, 1003}}) {
    const auto [a, b] = stacks(sizes);
    const blas::Cut cut =
        blas::best_cut({tile, blas::estimate_speed(tile, 0)}, {1, sizes.m, sizes.n, sizes.k}, 0);
    EXPECT_TRUE(
        equals(blas::gemm(a.array, b.array, Dtype::kFloat32, {tile, cut}), product_of(a, b)));
  }
}

INSTANTIATE_TEST_SUITE_P(, ProductCut, testing::ValuesIn(core_paths()), ByName());

}  // namespace
}  // namespace clarray::test
