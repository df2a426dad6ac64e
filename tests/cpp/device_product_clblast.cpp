// What is particular to CLBlast. It compiles for many seconds, so these share one program.
#include <clblast.h>

#include "blas/clblast_parameters.h"
#include "product_support.h"
#include "runtime/discovery.h"

namespace clarray::test {
namespace {

// Gives CLBlast, before its first use, the kind of parameters that it picks for Apple's and Intel's
// devices. They make it return wrong results, unless clarray replaces them. The full grid tests the
// parameters that CLBlast really has for the device.
class FaultyParameters : public testing::Environment {
  void SetUp() override {
    if (is_full_grid()) return;
    // clang-format off
    const std::unordered_map<std::string, size_t> faulty = {
        {"GEMMK", 1}, {"KREG", 4}, {"KWG", 1}, {"KWI", 1}, {"MDIMA", 4}, {"MDIMC", 4},
        {"MWG", 64}, {"NDIMB", 4}, {"NDIMC", 4}, {"NWG", 32}, {"SA", 0}, {"SB", 0},
        {"STRM", 0}, {"STRN", 0}, {"VWM", 4}, {"VWN", 4}};
    // clang-format on
    ASSERT_EQ(clblast::OverrideParameters(runtime::device_handle(devices()[0]), "Xgemm",
                                          clblast::Precision::kSingle, faulty),
              clblast::StatusCode::kSuccess);
  }
};
const auto* const kFaultyParameters = testing::AddGlobalTestEnvironment(new FaultyParameters);

class ProductOnClblast : public testing::Test {
 protected:
  void SetUp() override {
    if (!blas::can_run_clblast(0, Dtype::kFloat32)) GTEST_SKIP() << "CLBlast cannot run here";
    stock_.tile = blas::stock_clblast_tile(0, Dtype::kFloat32);
  }

  Path stock_;
};

TEST_F(ProductOnClblast, ReplacesFaultyParameters) {
  for (const auto [m, n, k] : {Sizes{64, 64, 64}, {67, 131, 45}, {130, 33, 71}}) {
    const Stack a = place(small_integers(m, k)), b = place(small_integers(k, n));
    EXPECT_TRUE(equals(stock_.multiply(a.array, b.array), product_of(a, b)));
  }
}

TEST_F(ProductOnClblast, TakesItsTemporaryFromThePool) {
  const Array a = to_array(small_integers(67, 45)), b = to_array(small_integers(45, 131));
  const OnlyPath only(stock_);
  trim_pool();
  const Array c = matmul(a, b);
  EXPECT_GT(pool_usage().cached, 0U);
}

TEST_F(ProductOnClblast, LeavesWhatItCannotReadToAnotherKernel) {
  const OnlyPath only(stock_);
  const Stack a = place(small_integers(19, 20), {false, 1, -1, -1});
  const Stack b = place(small_integers(20, 20));
  EXPECT_TRUE(equals(matmul(a.array, b.array), product_of(a, b)));
}

}  // namespace
}  // namespace clarray::test
