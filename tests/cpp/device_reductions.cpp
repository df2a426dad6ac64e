#include "device_support.h"

namespace clarray::test {
namespace {

ReduceOptions along(int64_t axis) { return {Dims{axis}, /*keepdims=*/true}; }

// Small, ragged, tall, wide, and long enough for several passes.
const std::pair<int64_t, int64_t> kShapes[] = {{1, 1},    {3, 5},     {16, 64},  {129, 67},
                                               {9001, 3}, {2, 40003}, {700, 128}};

TEST(Reduction, SumsEveryGeometry) {
  for (const auto& [rows, columns] : kShapes) {
    const Table a = small_integers(rows, columns);
    const Array x = to_array(a);
    SCOPED_TRACE(to_string(x.shape()));
    EXPECT_TRUE(matches(sum(x), one(a.sum())));
    EXPECT_TRUE(matches(sum(x, along(0)), a.colwise().sum()));
    EXPECT_TRUE(matches(sum(x, along(1)), a.rowwise().sum()));
    EXPECT_TRUE(matches(sum(transpose(x), along(0)), a.rowwise().sum().transpose()));
  }
}

TEST(Reduction, SumsAViewWithAnOffset) {
  const Table a = small_integers(50, 70);
  const Array view = get_item(to_array(a), {Slice{3, 43}, Slice{5, 66}});
  EXPECT_TRUE(matches(sum(view), one(a.block(3, 5, 40, 61).sum())));
  EXPECT_TRUE(matches(sum(view, along(0)), a.block(3, 5, 40, 61).colwise().sum()));
}

TEST(Reduction, SumsAxesThatAreApart) {
  const Table a = small_integers(6 * 5, 48);
  const Table by_row = a.rowwise().sum();
  EXPECT_TRUE(matches(sum(reshape(to_array(a), {6, 5, 48}), {Dims{0, 2}}),
                      by_row.reshaped<Eigen::RowMajor>(6, 5).colwise().sum()));
}

TEST(Reduction, SumsAMiddleAxis) {
  const Table a = small_integers(2 * 130, 600);
  Table expected(2, 600);
  expected << a.topRows(130).colwise().sum(), a.bottomRows(130).colwise().sum();
  EXPECT_TRUE(matches(sum(reshape(to_array(a), {2, 130, 600}), along(1)), expected));
}

TEST(Reduction, FindsExtremes) {
  const Table a = positive_floats(129, 67);
  const Array x = to_array(a);
  EXPECT_TRUE(matches(max(x), one(a.maxCoeff())));
  EXPECT_TRUE(matches(min(x, along(0)), a.colwise().minCoeff()));
}

TEST(Reduction, FindsTheFirstOfEqualExtremes) {
  for (const int64_t first : {0, 17, 20000, 40001}) {
    Table a = small_integers(1, 40003);
    a(0, first) = a(0, (first + 40002) / 2) = a(0, 40002) = 5;
    EXPECT_TRUE(matches(argmax(to_array(a)), one(static_cast<double>(first))));
  }
}

TEST(Reduction, GivesMomentsFarFromZero) {
  const Table a = small_integers(64, 512) + 10000;
  const Table means = a.rowwise().mean();
  const Table variances = (a - means.replicate(1, a.cols())).square().rowwise().mean();
  const Array x = to_array(a);
  EXPECT_TRUE(matches(mean(x, along(1)), means, kFloatEpsilon));
  EXPECT_TRUE(matches(var(x, along(1)), variances, 32 * kFloatEpsilon));
  EXPECT_TRUE(matches(stddev(x, along(1)), variances.sqrt(), 32 * kFloatEpsilon));
}

TEST(Reduction, MultipliesAndTestsTruth) {
  const Table a = small_integers(40, 6);
  const Array x = to_array(a);
  EXPECT_TRUE(matches(prod(x, along(1)), a.rowwise().prod()));
  EXPECT_TRUE(matches(all(x, along(1)), (a != 0).rowwise().all().cast<double>()));
  EXPECT_TRUE(matches(any(x > 3, along(1)), (a > 3).rowwise().any().cast<double>()));
}

// Adding these one after another in float32 would be wrong in the second digit.
TEST(LongReduction, KeepsRoundingErrorSmall) {
  constexpr int64_t kCount = 6'000'000;
  const Array x = full({kCount / 2, 2}, 0.1, Dtype::kFloat32);
  EXPECT_TRUE(matches(sum(x), one(kCount * double{0.1F}), 64 * kFloatEpsilon));
  EXPECT_TRUE(matches(sum(x, along(0)), Table::Constant(1, 2, kCount * double{0.1F} / 2),
                      64 * kFloatEpsilon));
}

TEST(Reduction, NamesABadAxisOrAnEmptyArray) {
  const Array x({0, 3}, Dtype::kFloat32);
  EXPECT_THAT([&] { sum(x, along(2)); }, throws<AxisError>("axis 2", "dimension 2"));
  EXPECT_THAT([&] { max(x); }, throws<ValueError>("max", "(0, 3)"));
}

}  // namespace
}  // namespace clarray::test
