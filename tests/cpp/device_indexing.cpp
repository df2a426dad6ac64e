#include "device_support.h"

namespace clarray::test {
namespace {

IndexArray on_device(const std::vector<int64_t>& indices) {
  return {from_vector(indices, {static_cast<int64_t>(indices.size())})};
}

TEST(Indexing, GathersRowsAndColumns) {
  const Table a = small_integers(6, 9);
  const std::vector<int64_t> picked = {5, 0, 5, 2};
  EXPECT_TRUE(matches(get_item(to_array(a), {on_device({-1, 0, 5, 2})}), a(picked, Eigen::all)));
  EXPECT_TRUE(matches(take(to_array(a), on_device(picked), 1), a(Eigen::all, picked)));
}

TEST(Indexing, ScattersWithTheLastDuplicateWinning) {
  Table a = small_integers(6, 9);
  const Table values = small_integers(3, 9);
  const Array x = to_array(a);
  set_item(x, {on_device({4, 1, 4})}, to_array(values));
  a.row(1) = values.row(1);
  a.row(4) = values.row(2);
  EXPECT_TRUE(matches(x, a));
}

TEST(Indexing, RaisesABadIndexOnceAndWritesNothing) {
  const Table a = small_integers(6, 9);
  const Array x = to_array(a);
  set_item(x, {on_device({0, 17})}, 99);
  EXPECT_THAT([] { synchronize(); }, throws<IndexError>("17", "6"));
  EXPECT_TRUE(matches(x, a));
}

TEST(Indexing, ConcatenatesAlongEitherAxis) {
  const Table a = small_integers(4, 4), b = small_integers(4, 4);
  Table tall(8, 4), wide(4, 8);
  tall << a, b;
  wide << a, b;
  EXPECT_TRUE(matches(concatenate({to_array(a), to_array(b)}, 0), tall));
  EXPECT_TRUE(matches(concatenate({to_array(a), to_array(b)}, 1), wide));
}

}  // namespace
}  // namespace clarray::test
