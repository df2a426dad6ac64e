#include <clblast.h>

#include "device_support.h"
#include "runtime/discovery.h"

namespace clarray::test {
namespace {

// CLBlast takes its tiled kernel from this size, cubed, and its direct one below it.
constexpr size_t kLeastTiledSize = 40;

// Gives CLBlast, before its first use, the kind of parameters that it picks for Apple's and Intel's
// devices. They make its tiled kernel return wrong results, unless clarray replaces them.
class FaultyParameters : public testing::Environment {
  void SetUp() override {
    const auto set = [](const char* kernel, const std::unordered_map<std::string, size_t>& values) {
      ASSERT_EQ(clblast::OverrideParameters(runtime::device_handle(devices()[0]), kernel,
                                            clblast::Precision::kSingle, values),
                clblast::StatusCode::kSuccess);
    };
    // clang-format off
    set("Xgemm", {{"GEMMK", 1}, {"KREG", 4}, {"KWG", 1}, {"KWI", 1}, {"MDIMA", 4}, {"MDIMC", 4},
                  {"MWG", 64}, {"NDIMB", 4}, {"NDIMC", 4}, {"NWG", 32}, {"SA", 0}, {"SB", 0},
                  {"STRM", 0}, {"STRN", 0}, {"VWM", 4}, {"VWN", 4}});
    // clang-format on
    set("GemmRoutine", {{"XGEMM_MIN_INDIRECT_SIZE", kLeastTiledSize}});
  }
};
const auto* const kFaultyParameters = testing::AddGlobalTestEnvironment(new FaultyParameters);

Table product(const Table& a, const Table& b) { return a.matrix() * b.matrix(); }

// The same matrix, stored by columns.
Array by_columns(const Table& table) { return transpose(to_array(table.transpose())); }

// The same matrix, at an odd offset within a larger one that is full of NaN.
Array embedded(const Table& table) {
  Table larger = Table::Constant(table.rows() + 2, table.cols() + 4, NAN);
  larger.block(1, 3, table.rows(), table.cols()) = table;
  return narrow(narrow(to_array(larger), 0, 1, table.rows()), 1, 3, table.cols());
}

struct Sizes {
  int64_t m, n, k;
};
constexpr Sizes kSizes[] = {{1, 1, 1},  {1, 9, 70},   {33, 1, 5},    {6, 7, 1},
                            {5, 7, 19}, {64, 64, 64}, {67, 131, 45}, {130, 33, 71}};

TEST(Product, MatchesEigenInEveryLayout) {
  for (const auto [m, n, k] : kSizes) {
    SCOPED_TRACE(to_string(Dims{m, n, k}));
    const Table a = small_integers(m, k), b = small_integers(k, n), c = product(a, b);
    for (const Array& x : {to_array(a), by_columns(a), embedded(a)}) {
      for (const Array& y : {to_array(b), by_columns(b), embedded(b)}) {
        EXPECT_TRUE(matches(matmul(x, y), c));
      }
    }
  }
}

TEST(Product, IgnoresWhatItsMemoryHeldBefore) {
  for (const auto [m, n, k] : kSizes) {
    const Table a = small_integers(m, k), b = small_integers(k, n);
    const Array x = to_array(a), y = to_array(b);
    std::vector<cl_mem> recycled;  // two, since a copy of an operand may take one
    {
      const Array first = full({m, n}, NAN, Dtype::kFloat32), second = copy(first);
      recycled = {buffer_of(first), buffer_of(second)};
    }
    const Array z = matmul(x, y);
    ASSERT_THAT(recycled, testing::Contains(buffer_of(z)));
    EXPECT_TRUE(matches(z, product(a, b)));
  }
}

TEST(Product, MultipliesBatches) {
  constexpr int64_t kBatch = 3;
  for (const auto [m, n, k] : {Sizes{5, 7, 19}, Sizes{67, 50, 45}}) {
    const Table a = small_integers(kBatch * m, k), b = small_integers(kBatch * k, n);
    Table each(kBatch * m, n), shared(kBatch * m, n);
    for (int64_t i = 0; i < kBatch; ++i) {
      each.middleRows(i * m, m) = product(a.middleRows(i * m, m), b.middleRows(i * k, k));
      shared.middleRows(i * m, m) = product(a.topRows(m), b.middleRows(i * k, k));
    }
    const Array x = reshape(to_array(a), {kBatch, m, k}), y = reshape(to_array(b), {kBatch, k, n});
    EXPECT_TRUE(matches(matmul(x, y), each));
    EXPECT_TRUE(matches(matmul(narrow(x, 0, 0, 1), y), shared));
  }
}

TEST(Product, MultipliesIntegersAndHalves) {
  const Table a = small_integers(9, 21), b = small_integers(21, 6);
  for (const Dtype dtype : {Dtype::kInt32, Dtype::kFloat16}) {
    const Array z = dot(to_array(a, dtype), to_array(b, dtype));
    EXPECT_EQ(z.dtype(), dtype);
    EXPECT_TRUE(matches(z, product(a, b)));
  }
}

TEST(Product, ContractsTensors) {
  const Table a = small_integers(12, 5), b = small_integers(12, 7);
  EXPECT_TRUE(matches(
      tensordot(reshape(to_array(a), {3, 4, 5}), reshape(to_array(b), {3, 4, 7}), {0, 1}, {0, 1}),
      product(a.transpose(), b)));
}

TEST(Product, DoesNotCopyTransposedOperands) {
  const Array x = by_columns(small_integers(20, 30)), y = by_columns(small_integers(30, 10));
  trim_pool();
  const Array z = matmul(x, y);
  EXPECT_EQ(pool_usage().cached, 0U);
}

TEST(Product, TakesItsTemporaryFromThePool) {
  const Array x = to_array(small_integers(67, 45)), y = to_array(small_integers(45, 131));
  trim_pool();
  const Array z = matmul(x, y);
  EXPECT_GT(pool_usage().cached, 0U);
}

TEST(Product, NamesShapesThatDoNotMeet) {
  const Array x({2, 3}, Dtype::kFloat32), y({4, 3}, Dtype::kFloat32);
  EXPECT_THAT([&] { matmul(x, y); }, throws<ValueError>("matmul", "(2, 3)", "(4, 3)"));
}

}  // namespace
}  // namespace clarray::test
