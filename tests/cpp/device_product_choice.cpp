// Which kernel a product gets.
#include "blas/candidates.h"
#include "ops/refusal.h"
#include "product_support.h"

namespace clarray::test {
namespace {

using blas::Reading;

using blas::TableInUse;

constexpr Dtype kFloat32 = Dtype::kFloat32;
constexpr blas::Sizes kSizes{1, 64, 64, 32};
constexpr Tile kOwn{Family::kTiles, 64, 64, 16, 8, 8, 4, 64};
constexpr Tile kOther{Family::kTiles, 32, 32, 16, 4, 4, 4, 64};
constexpr Tile kClblast{Family::kClblast, 64, 64, 16, 8, 8, 4, 64};

// A tile that takes this long over kSizes, all of it on the host.
blas::Entry taking(double seconds, const Tile& tile) { return {tile, {seconds, 0, 0, 0, 0, 1}}; }

std::string name_of(const std::optional<blas::Choice>& choice) {
  return choice ? choice->tile.name() : "none";
}

std::string chosen(const std::vector<blas::Entry>& entries, bool may_use_clblast = true) {
  return name_of(blas::choose(entries, kSizes, 0,
                              may_use_clblast ? Reading::kForClblastToo : Reading::kStrided));
}

TEST(ProductChoice, TakesTheFastestTile) {
  EXPECT_EQ(chosen({taking(1, kOwn), taking(1.01, kOther)}), kOwn.name());
  EXPECT_EQ(chosen({taking(1.01, kOwn), taking(1, kOther)}), kOther.name());
  EXPECT_EQ(chosen({}), "none");
}

TEST(ProductChoice, ClblastServesUnlessItIsAFifthSlower) {
  for (const Family family : {Family::kClblast, Family::kStockClblast}) {
    Tile clblast = kClblast;
    clblast.family = family;
    EXPECT_EQ(chosen({taking(1, kOwn), taking(1.19, clblast)}), clblast.name());
    EXPECT_EQ(chosen({taking(1.21, clblast), taking(1, kOwn)}), kOwn.name());
  }
}

TEST(ProductChoice, ClblastIsLeftOutWhereItCannotServe) {
  EXPECT_EQ(chosen({taking(9, kOwn), taking(1, kClblast)}, false), kOwn.name());
  EXPECT_EQ(chosen({taking(1, kClblast)}, false), "none");
}

TEST(ProductChoice, NoSumIsLongerThanTheLimit) {
  const int64_t limit = blas::longest_sum(0);
  for (const Tile& tile : blas::default_tiles(0, kFloat32)) {
    const blas::Entry entry{tile, blas::estimate_speed(tile, 0)};
    EXPECT_LT(blas::best_cut(entry, {1, 4096, 4096, 3 * limit + 1}, 0).chunk, limit + tile.depth);
  }
}

TEST(ProductTable, ChoicesFollowTheTableAndTheQuestion) {
  TableInUse table(0);
  const auto choice = [&](Dtype dtype, bool may_use_clblast) {
    return name_of(
        table.choose(kSizes, dtype, may_use_clblast ? Reading::kForClblastToo : Reading::kStrided));
  };
  table.set({{{{taking(2, kOwn), taking(1, kClblast)}, {taking(1, kOther)}}}});
  EXPECT_EQ(choice(kFloat32, true), kClblast.name());
  EXPECT_EQ(choice(kFloat32, false), kOwn.name());
  EXPECT_EQ(choice(Dtype::kInt8, false), kOwn.name());
  EXPECT_EQ(choice(Dtype::kFloat64, false), kOther.name());
  EXPECT_EQ(choice(Dtype::kInt64, false), kOther.name());

  table.set({{{{taking(1, kOther), taking(2, kOwn)}, {taking(1, kOther)}}}});
  EXPECT_EQ(choice(kFloat32, true), kOther.name());
}

TEST(ProductTable, RefusalsCountForOneDtypeUntilTheTableChanges) {
  TableInUse table(0);
  const auto choice = [&](Dtype dtype) {
    return name_of(table.choose(kSizes, dtype, Reading::kStrided));
  };
  std::vector<Tile> in_turn = blas::fallback_tiles(0, kFloat32);
  ASSERT_FALSE(in_turn.empty());
  in_turn.insert(in_turn.begin(), {kOther, kOwn});
  table.set({{{{taking(2, kOwn), taking(1, kOther)}, {}}}});
  for (const Tile& tile : in_turn) {
    EXPECT_EQ(choice(kFloat32), tile.name());
    table.remove(tile, kFloat32);
  }
  EXPECT_EQ(choice(kFloat32), "none");
  EXPECT_EQ(choice(Dtype::kInt32), kOther.name());

  table.set(table.get());
  EXPECT_EQ(choice(kFloat32), kOther.name());
}

TEST(ProductTable, RemembersAChoiceForEachSize) {
  TableInUse table(0);
  table.set({{{{taking(1, kOwn)}, {}}}});
  for (const int64_t terms : {16, 48, 16}) {
    EXPECT_EQ(table.choose({1, 64, 64, terms}, kFloat32, Reading::kStrided).value().cut.slab,
              terms);
  }
}

class ProductFallback : public testing::Test {
 protected:
  void check_matmul() const { EXPECT_TRUE(equals(matmul(a_.array, b_.array), product_of(a_, b_))); }

  Stack a_ = place(small_integers(19, 20), {false, 4});
  Stack b_ = place(small_integers(20, 20), {false, 4});
};

// A driver refuses nothing here unless it is the simulator, as "overstated" or "serial".
TEST_F(ProductFallback, DropsOnlyTheTilesThatTheDriverRefuses) {
  const auto force = [&](const Path& path) { path.multiply(a_.array, b_.array); };
  for (const Tile& tile : blas::default_tiles(0, kFloat32)) {
    SCOPED_TRACE(tile.name());
    const OnlyPath only(Path{tile});
    check_matmul();
    const Path taken = path_in_use();
    ASSERT_TRUE(taken.tile);
    force(taken);
    if (taken.name() != tile.name()) {
      EXPECT_THROW(force({tile}), Refusal);
    }
    if (!is_full_grid()) break;
  }
}

TEST_F(ProductFallback, TakesTheNextTileAndThenTheReduction) {
  const Tile broken{Family::kBlocks, 5, 5, 5, 5, 5, 5, 1};  // OpenCL has no float5
  const Tile next = *paths()[0].tile;
  const OnlyPath only(Path{broken});
  for (const Tile& tile : blas::fallback_tiles(0, kFloat32)) {
    TableInUse::of(0).remove(tile, kFloat32);
  }
  check_matmul();
  EXPECT_EQ(path_in_use().name(), "reduction");

  TableInUse::of(0).set({{{{taking(1, broken), taking(2, next)}, {}}}});
  check_matmul();
  EXPECT_EQ(path_in_use().name(), next.name());
}

}  // namespace
}  // namespace clarray::test
