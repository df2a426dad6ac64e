// Where a product goes: into used memory, into `out`, and through the ops that fuse with it.
#include "product_support.h"

namespace clarray::test {
namespace {

constexpr Dtype kFloat32 = Dtype::kFloat32;

// Both sides are too long for `matmul` to prefer the reduction.
constexpr int64_t kRows = 19, kTerms = 20;

class ProductOutput : public testing::TestWithParam<Path> {
 protected:
  ~ProductOutput() override { set_fusion(before_); }

  // `matmul` goes on to another kernel if the driver refuses one.
  void TearDown() override { EXPECT_EQ(path_in_use().name(), GetParam().name()); }

  // On a GPU, a multiple of four is stored in vectors and any other number singly.
  static std::vector<int64_t> column_counts() {
    return is_full_grid() ? std::vector<int64_t>{20, 21} : std::vector<int64_t>{20};
  }

  static Stack operand(const Table& values, Dtype dtype = kFloat32) {
    return place(values, {false, 4}, dtype);
  }

  // `work` ends in ops that a core takes into its launch. A kernel's first run is never fused, and
  // a pause of the process can cut a group, so it has a few tries.
  template <typename Work>
  void check_fusion(const Work& work) const {
    set_fusion(Fusion::kOff);
    const std::vector<uint8_t> unfused = bytes_of(work());
    set_fusion(Fusion::kAlways);
    const auto has_fused =
        testing::Contains(testing::Field(&ProfileEntry::name, testing::StartsWith("matmul+")));
    std::vector<ProfileEntry> entries;
    for (int tries = 0; tries < 5 && !testing::Value(entries, has_fused); ++tries) {
      Profile profile;
      const Array fused = work();
      entries = profile.stop();
      EXPECT_EQ(bytes_of(fused), unfused);
      if (!GetParam().is_core()) return;
    }
    EXPECT_THAT(entries, has_fused);
  }

  // `out` is in the middle of a larger matrix.
  void check_out(int64_t columns, Dtype dtype, int64_t step, bool is_transposed) const {
    SCOPED_TRACE(to_string(Dims{columns, itemsize(dtype), step, is_transposed}));
    const Stack a = operand(small_integers(kRows, kTerms));
    const Stack b = operand(small_integers(kTerms, columns));
    const Table product = product_of(a, b);
    constexpr int64_t kSide = 64, kCorner = 4 * kSide + 44;
    const Dims strides = is_transposed ? Dims{step, kSide} : Dims{kSide, step};
    const int64_t first = step < 0 ? kCorner : kCorner - 40;
    Table before = Table::Constant(kSide, kSide, -1000), after = before;
    for (int64_t n = 0; n < product.size(); ++n) {
      const int64_t spot = first + n / columns * strides[0] + n % columns * strides[1];
      before.data()[spot] = NAN;
      after.data()[spot] = product.data()[n];
    }
    check_fusion([&] {
      const Array memory = upload_table(before, dtype);
      matmul(a.array, b.array, memory.view({kRows, columns}, strides, first));
      EXPECT_TRUE(equals(memory, after));
      return memory;
    });
  }

  OnlyPath only_{GetParam()};
  Fusion before_ = fusion();
};

TEST_P(ProductOutput, IgnoresWhatItsMemoryHeldBefore) {
  const Stack a = operand(small_integers(kRows, kTerms)), b = operand(small_integers(kTerms, 20));
  cl_mem soiled = soil_pool(kRows * 20 * itemsize(kFloat32));
  const Array c = matmul(a.array, b.array);
  if (GetParam().tile) {  // the reduction also allocates a copy of an operand
    ASSERT_EQ(buffer_of(c), soiled);
  }
  EXPECT_TRUE(equals(c, product_of(a, b)));
}

TEST_P(ProductOutput, WritesAllOfOutAndNothingAroundIt) {
  check_out(20, Dtype::kFloat16, -2, false);
  if (!is_full_grid()) return;
  for (const int64_t columns : column_counts()) {
    check_out(columns, kFloat32, 1, false);
    check_out(columns, has_dtype(Dtype::kFloat64) ? Dtype::kFloat64 : kFloat32, 2, true);
  }
}

// The product has several tiles each way, so that one would read what another had written.
TEST_P(ProductOutput, OutMayOverlapAnOperand) {
  const std::optional<Tile>& tile = GetParam().tile;
  const int64_t side = (tile ? std::min(std::max(tile->rows, tile->columns), 64) : 16) + 4;
  const Table values = small_integers(2 * side + 2, side);
  const Table expected =
      product_of(operand(values.topRows(side)), operand(values.bottomRows(side)));
  for (const Fusion mode : {Fusion::kOff, Fusion::kAlways}) {
    set_fusion(mode);
    for (const int64_t first : {int64_t{0}, side + 2, side / 2}) {  // on A, on B, and across both
      const Array memory = upload_table(values, kFloat32);
      matmul(narrow(memory, 0, 0, side), narrow(memory, 0, side + 2, side),
             narrow(memory, 0, first, side));
      Table after = values;
      after.middleRows(first, side) = expected;
      EXPECT_TRUE(equals(memory, after)) << "from row " << first << ", fusion " << name_of(mode);
    }
  }
}

// A multiply-add across two of the ops, or a sum that skipped its rounding to float16, would
// differ.
TEST_P(ProductOutput, FusedBiasAndActivationGiveTheSameBits) {
  std::vector<Dtype> dtypes = {kFloat32};
  if (is_full_grid()) dtypes.push_back(Dtype::kFloat16);
  for (const Dtype dtype : dtypes) {
    for (const int64_t columns : column_counts()) {
      const Stack a = operand(positive_floats(kRows, kTerms) - 1.5, dtype);
      const Stack b = operand(positive_floats(kTerms, columns), dtype);
      const Array scale = upload_table(positive_floats(kRows, 1), dtype);
      const Array bias = upload_table(positive_floats(1, columns), dtype);
      check_fusion([&] { return maximum(matmul(a.array, b.array) * scale + bias, 0); });
    }
  }
}

TEST_P(ProductOutput, FusedProductIsStoredIfItIsStillHeld) {
  if (!is_full_grid()) GTEST_SKIP() << "only in the full grid";
  const Stack a = operand(small_integers(kRows, kTerms)), b = operand(small_integers(kTerms, 20));
  check_fusion([&] {
    const Array c = matmul(a.array, b.array);
    Array is_positive = c > 0;
    EXPECT_TRUE(equals(c, product_of(a, b)));
    return is_positive;
  });
}

INSTANTIATE_TEST_SUITE_P(, ProductOutput, testing::ValuesIn(paths()), ByName());

}  // namespace
}  // namespace clarray::test
