#include <numeric>

#include "device_support.h"
#include "runtime/context.h"

namespace clarray::test {
namespace {

constexpr uint64_t kMegabyte = 1 << 20;

// A pool that believes the device has 16 MB, and takes at most 9 MB at once.
class SmallPool : public testing::Test {
 protected:
  SmallPool() {
    device_.memory = 16 * kMegabyte;
    device_.max_allocation = 9 * kMegabyte - 512;
  }

  std::unique_ptr<runtime::Block> take(uint64_t bytes) {
    return pool_.take(pool_.block_bytes(bytes));
  }

  DeviceInfo device_ = devices()[0];
  runtime::Pool pool_{runtime::Context::of(0).handle(), device_};
};

TEST_F(SmallPool, ReusesABlockForASimilarSize) {
  auto block = take(100000);
  cl_mem buffer = block->buffer.get();
  const uint64_t bytes = block->bytes;
  pool_.give_back(std::move(block));
  EXPECT_EQ(pool_.usage().cached, bytes);
  EXPECT_EQ(take(100100)->buffer.get(), buffer);
}

TEST_F(SmallPool, WastesAtMostAnEighth) {
  for (uint64_t bytes = 4096; bytes < 4 * kMegabyte; bytes += bytes / 3 + 1) {
    auto block = take(bytes);
    EXPECT_GE(block->bytes, bytes);
    EXPECT_LE(block->bytes, bytes + bytes / 8);
    pool_.give_back(std::move(block));
  }
}

TEST_F(SmallPool, DropsItsCacheBeforeTheDeviceIsFull) {
  for (uint64_t megabytes = 1; megabytes <= 8; ++megabytes) {
    pool_.give_back(take(megabytes * kMegabyte));
    EXPECT_LE(pool_.usage().cached, device_.memory);
  }
}

TEST_F(SmallPool, DoesNotRoundPastTheLargestAllocation) {
  EXPECT_EQ(take(device_.max_allocation - 1)->bytes, device_.max_allocation);
}

TEST_F(SmallPool, NamesTheSizesWhenMemoryRunsOut) {
  EXPECT_THAT([&] { take(10 * kMegabyte); }, throws<OutOfMemoryError>("10485760", "9436672"));
  EXPECT_TRUE(pool_.reserve(8 * kMegabyte) && pool_.reserve(6 * kMegabyte));
  EXPECT_FALSE(pool_.reserve(4 * kMegabyte));
  EXPECT_THAT([&] { pool_.fail_to_allocate(4 * kMegabyte); },
              throws<OutOfMemoryError>("4194304", "14680064", "16777216"));
  EXPECT_TRUE(pool_.reserve(2 * kMegabyte));
}

TEST_F(SmallPool, GivesNoBlockPastItsSize) {
  const auto first = take(8 * kMegabyte), second = take(6 * kMegabyte);
  EXPECT_EQ(take(4 * kMegabyte), nullptr);
  EXPECT_EQ(take(2 * kMegabyte)->bytes, 2 * kMegabyte);
}

TEST(Memory, LivesAsLongAsAnyView) {
  const uint64_t before = pool_usage().used;
  {
    const Array view = narrow(Array({1024}, Dtype::kFloat32), 0, 5, 1);
    EXPECT_EQ(pool_usage().used, before + 4096);
  }
  EXPECT_EQ(pool_usage().used, before);
}

TEST(Transfer, CarriesMoreThanTheStagingRing) {
  std::vector<int32_t> values(
      5 * runtime::Context::of(0).staging().chunk_bytes() / sizeof(int32_t) + 3);
  std::iota(values.begin(), values.end(), 0);
  EXPECT_TRUE(to_vector<int32_t>(from_vector(values, {static_cast<int64_t>(values.size())})) ==
              values);
}

TEST(Transfer, LetsTheSourceBeReusedAtOnce) {
  constexpr int64_t kCount = 70001;
  const Array rows({50, kCount}, Dtype::kFloat32);
  std::vector<float> source;
  Table expected(50, kCount);
  for (int row = 0; row < 50; ++row) {
    source.assign(kCount, static_cast<float>(row));
    upload(get_item(rows, {row}), source.data());
    expected.row(row) = row;
  }
  EXPECT_TRUE(matches(rows, expected));
}

TEST(Transfer, MapsASpanForItsScope) {
  const Array x = ones({2, 4}, Dtype::kFloat32);
  {
    const HostSpan<float> row(get_item(x, {1}));
    std::iota(row.begin(), row.end(), row[0]);
    EXPECT_THAT([&] { x += x; }, throws<ValueError>("mapped"));
  }
  EXPECT_THAT(to_vector<float>(x + x), testing::ElementsAre(2, 2, 2, 2, 2, 4, 6, 8));
}

TEST(Transfer, RefusesASpanThatWouldMislead) {
  const Array x({2, 4}, Dtype::kFloat32);
  EXPECT_THAT([&] { HostSpan<int32_t>{x}; }, throws<TypeError>("float32", "int32"));
  EXPECT_THAT([&] { HostSpan<float>{transpose(x)}; }, throws<ValueError>("contiguous"));
  EXPECT_THAT([&] { HostSpan<float>{x.read_only()}; }, throws<ValueError>("read-only"));
  EXPECT_EQ(HostSpan<const float>(x.read_only()).size(), 8U);
}

}  // namespace
}  // namespace clarray::test
