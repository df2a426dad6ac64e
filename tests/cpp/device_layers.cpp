#include <clarray/nn.h>

#include "device_support.h"

namespace clarray::test {
namespace {

TEST(Layers, BatchNormStandardisesEachColumn) {
  const Table x = positive_floats(50, 20);
  const Table mean = x.colwise().mean(), centred = x - mean.replicate(50, 1);
  const Table var = centred.square().colwise().mean();
  const nn::RunningStatistics running{zeros({20}, Dtype::kFloat32), zeros({20}, Dtype::kFloat32),
                                      0.5};
  const nn::BatchNormResult result = nn::batch_norm(
      to_array(x), ones({20}, Dtype::kFloat32), full({20}, 5, Dtype::kFloat32), running, {{}, 0});
  EXPECT_TRUE(matches(result.y, centred / var.sqrt().replicate(50, 1) + 5, 1e-5));
  EXPECT_TRUE(matches(running.mean, mean / 2, 1e-5));
  EXPECT_TRUE(matches(running.var, var * 25 / 49, 1e-5));
}

TEST(Layers, MaxPoolSendsTheGradientToTheFirstGreatest) {
  const Array x = from_vector(std::vector<float>{3, 3, 1, 4, 2}, {1, 1, 5});
  const Array y = nn::max_pool(x, {{2}}, {true});
  EXPECT_THAT(to_vector<float>(y), testing::ElementsAre(3, 4, 2));
  EXPECT_THAT(to_vector<float>(nn::max_pool_gradient(x, y, {{2}})),
              testing::ElementsAre(3, 0, 0, 4, 2));
  EXPECT_THAT([&] { nn::max_pool(x, {{6}}); }, throws<ValueError>("max_pool", "does not fit"));
}

}  // namespace
}  // namespace clarray::test
