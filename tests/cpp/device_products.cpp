// The public products, on whichever kernel they choose. device_product_*.cpp force each kernel.
#include "product_support.h"

namespace clarray::test {
namespace {

TEST(Product, MultipliesVectors) {
  for (const auto [m, n, k] : {Sizes{1, 1, 1}, {1, 9, 70}, {33, 1, 5}, {6, 7, 1}}) {
    const Stack a = place(small_integers(m, k)), b = place(small_integers(k, n));
    EXPECT_TRUE(equals(matmul(a.array, b.array), product_of(a, b)));
  }
}

TEST(Product, TakesAStackTimesOneMatrixAsOneTallProduct) {
  const Table values = small_integers(3 * 19, 20);
  const Stack a{reshape(to_array(values), {3, 19, 20}), values};
  const Stack b = place(small_integers(20, 12), {false, 4});
  const Array c = matmul(a.array, b.array);
  EXPECT_EQ(c.shape(), (Dims{3, 19, 12}));
  EXPECT_TRUE(equals(c, product_of(a, b)));
}

TEST(Product, ContractsTensors) {
  const Table a = small_integers(19, 12), b = small_integers(12, 20);
  EXPECT_TRUE(equals(
      tensordot(reshape(to_array(a), {19, 3, 4}), reshape(to_array(b), {3, 4, 20}), {1, 2}, {0, 1}),
      product_of(place(a), place(b))));
}

TEST(Product, DoesNotCopyTransposedOperands) {
  const Array x = place(small_integers(21, 31), kByColumns).array;
  const Array y = place(small_integers(31, 19), kByColumns).array;
  const OnlyPath only(paths()[0]);
  trim_pool();
  const Array z = matmul(x, y);
  EXPECT_EQ(pool_usage().cached, 0U);
}

TEST(Product, NamesShapesThatDoNotMeet) {
  const Array x({2, 3}, Dtype::kFloat32), y({4, 3}, Dtype::kFloat32);
  EXPECT_THAT([&] { matmul(x, y); }, throws<ValueError>("matmul", "(2, 3)", "(4, 3)"));
}

}  // namespace
}  // namespace clarray::test
