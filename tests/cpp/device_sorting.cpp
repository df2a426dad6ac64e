#include <cmath>
#include <numeric>

#include "device_support.h"

namespace clarray::test {
namespace {

TEST(Sorting, ScansEitherAxis) {
  const Table a = small_integers(70, 300);
  Table along = a, down = a;
  for (int64_t n = 1; n < a.cols(); ++n) along.col(n) += along.col(n - 1);
  for (int64_t n = 1; n < a.rows(); ++n) down.row(n) += down.row(n - 1);
  EXPECT_TRUE(matches(cumsum(to_array(a), {1}), along));
  EXPECT_TRUE(matches(cumsum(to_array(a), {0}), down));
}

TEST(Sorting, KeepsTheOrderOfEqualElementsAndFindsThem) {
  const Table a = small_integers(1, 5000);
  std::vector<int64_t> order(a.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int64_t i, int64_t j) { return a(i) < a(j); });
  EXPECT_EQ(to_vector<int64_t>(argsort(to_array(a))), order);
  const Array sorted = sort(to_array(a), std::nullopt);
  EXPECT_TRUE(matches(sorted, a(Eigen::all, order)));
  EXPECT_TRUE(matches(searchsorted(sorted, 0, Side::kRight), one((a <= 0).cast<double>().sum())));
}

TEST(Sorting, OrdersEachOfManyRows) {
  const Table a = small_integers(19, 101);
  Table sorted = a;
  for (auto row : sorted.rowwise()) std::sort(row.begin(), row.end());
  EXPECT_TRUE(matches(sort(to_array(a)), sorted));
}

TEST(Sorting, PacksALongMask) {
  const Table a = small_integers(1, 16001);
  std::vector<int64_t> positions;
  for (int64_t n = 0; n < a.size(); ++n) {
    if (a(n) > 0) positions.push_back(n);
  }
  EXPECT_EQ(to_vector<int64_t>(flatnonzero(to_array(a) > 0)), positions);
}

TEST(Sorting, PacksWhatAMaskSelects) {
  const Array a = from_vector<float>({3, -1, 0, 5, -2, 4}, {2, 3});
  EXPECT_THAT(to_vector<float>(get_item(a, {IndexArray{a > 0}})), testing::ElementsAre(3, 5, 4));
  EXPECT_THAT(to_vector<int64_t>(argwhere(a < 0)), testing::ElementsAre(0, 1, 1, 1));
}

TEST(Sorting, PadsCountsAndFindsQuantiles) {
  const Array a = from_vector<int32_t>({2, 0, 2, 7}, {4});
  EXPECT_THAT(to_vector<int32_t>(pad(a, {{2, 1}}, {PadMode::kWrap})),
              testing::ElementsAre(2, 7, 2, 0, 2, 7, 2));
  EXPECT_THAT(to_vector<int64_t>(bincount(a)), testing::ElementsAre(1, 0, 2, 0, 0, 0, 0, 1));
  EXPECT_TRUE(matches(quantile(a, {0.75}, {}), one(3.25)));
  EXPECT_THAT([&] { quantile(a, {1.5}, {}); }, throws<ValueError>("1.5"));
}

TEST(Sorting, OrdersDownwardsAndBySeveralKeys) {
  const Array a = from_vector<float>({2, NAN, 0, 2}, {4}),
              b = from_vector<float>({1, 0, 1, 0}, {4});
  EXPECT_THAT(to_vector<int64_t>(argsort(a, 0, Direction::kDescending)),
              testing::ElementsAre(0, 3, 2, 1));
  EXPECT_THAT(to_vector<int64_t>(lexsort({a, b})), testing::ElementsAre(3, 1, 2, 0));
}

TEST(Sorting, SkipsNanAndCountsInBins) {
  const Array a = from_vector<float>({2, NAN, 0, 7}, {4}),
              edges = from_vector<float>({0, 2, 7}, {3});
  ReduceOptions numbers;
  numbers.skips_nan = true;
  EXPECT_TRUE(matches(mean(a, numbers), one(3)));
  EXPECT_TRUE(matches(ptp(a, numbers), one(7)));
  EXPECT_THAT(to_vector<int64_t>(histogram({a}, {edges})), testing::ElementsAre(1, 2));
}

TEST(Sorting, ConvolvesAndInterpolates) {
  const Array a = from_vector<float>({0, 2, 4}, {3}), taps = from_vector<float>({1, 3}, {2});
  EXPECT_THAT(to_vector<float>(convolve(a, taps, 1, 3)), testing::ElementsAre(2, 10, 12));
  EXPECT_THAT(to_vector<float>(astype(interp(taps, a, a * a), Dtype::kFloat32)),
              testing::ElementsAre(2, 10));
}

}  // namespace
}  // namespace clarray::test
