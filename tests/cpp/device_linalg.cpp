#include <clarray/einsum.h>
#include <clarray/linalg.h>

#include "device_support.h"

namespace clarray::test {
namespace {

TEST(Einsum, MultipliesAndTakesDiagonals) {
  const Table a = small_integers(5, 4), b = small_integers(4, 5);
  const Table product = a.matrix() * b.matrix();
  EXPECT_TRUE(matches(einsum("ij,jk", {to_array(a), to_array(b)}), product, 0));
  EXPECT_EQ(to_vector<float>(einsum("ii", {to_array(product)}))[0], product.matrix().trace());
  EXPECT_THROW(einsum("ij,jk", {to_array(a), to_array(a)}), ValueError);
}

TEST(Linalg, FactorisesAMatrix) {
  const Array a = from_vector<float>({4, 2, 2, 10}, {2, 2});
  EXPECT_THAT(to_vector<float>(linalg::cholesky(a)),
              testing::Pointwise(testing::FloatEq(), {2, 0, 1, 3}));
  EXPECT_FLOAT_EQ(to_vector<float>(linalg::det(a))[0], 36);
  EXPECT_THAT(to_vector<float>(linalg::solve(a, from_vector<float>({8, 22}, {2}))),
              testing::Pointwise(testing::FloatEq(), {1, 2}));
  EXPECT_THAT(to_vector<float>(linalg::eigh(a).values),
              testing::Pointwise(testing::FloatNear(1e-5), {7 - std::sqrt(13), 7 + std::sqrt(13)}));
  EXPECT_THROW(linalg::inv(zeros({2, 2}, Dtype::kFloat32)), LinAlgError);
}

TEST(Linalg, FindsOrthogonalFactorsAndNorms) {
  const Array a = from_vector<float>({3, 4}, {2, 1});
  const auto [q, r] = linalg::qr(a);
  EXPECT_THAT(to_vector<float>(q), testing::Pointwise(testing::FloatNear(1e-6), {-0.6, -0.8}));
  EXPECT_FLOAT_EQ(to_vector<float>(r)[0], -5);
  EXPECT_FLOAT_EQ(to_vector<float>(linalg::qr_packed(a).taus)[0], 1.6F);
  EXPECT_FLOAT_EQ(to_vector<float>(linalg::vector_norm(a, 1))[0], 7);
  EXPECT_NO_THROW(linalg::inv(zeros({2, 2}, Dtype::kFloat32), linalg::Errors::kIgnore));
}

TEST(Distribution, TakesUsualValuesAndRefusesBadOnes) {
  RandomState state(0);
  const Distribution& gamma = find_distribution("gamma");
  const Array samples = state.sample(gamma, {4}, Dims{10000}, Dtype::kFloat32);
  EXPECT_NEAR(to_vector<float>(mean(samples))[0], 4, 0.1);  // five standard errors
  EXPECT_THROW(state.sample(gamma, {-1}, std::nullopt, Dtype::kFloat32), ValueError);
  EXPECT_THROW(state.sample(gamma, {}, std::nullopt, Dtype::kFloat32), TypeError);
}

}  // namespace
}  // namespace clarray::test
