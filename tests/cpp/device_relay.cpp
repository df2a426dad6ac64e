#include <numeric>

#include "device_support.h"

namespace clarray::test {
namespace {

std::vector<int32_t> counting(size_t size, int32_t first = 0) {
  std::vector<int32_t> values(size);
  std::iota(values.begin(), values.end(), first);
  return values;
}

void add_one(std::byte* data, size_t /*start*/, size_t bytes) {
  auto* values = reinterpret_cast<int32_t*>(data);
  for (size_t n = 0; n < bytes / sizeof(int32_t); ++n) ++values[n];
}

// The longest goes round the staging ring more than once.
TEST(Relay, VisitsEachPieceOnceAndInOrder) {
  for (const auto& [size, piece_bytes] : std::vector<std::pair<int64_t, size_t>>{
           {0, 4}, {5, 8}, {16'000, 1'000}, {3'000'001, kMostPieceBytes}, {3'000'001, 700'004}}) {
    const Array whole = from_vector(counting(size + 2), {size + 2});
    size_t next = 0;
    const auto visit = [&, most = piece_bytes, total = size * 4](std::byte* data, size_t start,
                                                                 size_t bytes) {
      EXPECT_EQ(start, std::exchange(next, start + bytes));
      EXPECT_EQ(bytes, std::min<size_t>(most, total - start));
      add_one(data, start, bytes);
    };
    relay(whole.view({size}, {1}, 1), HostAccess::kReadWrite, visit, piece_bytes);
    std::vector<int32_t> expected = counting(size + 2, 1);
    --expected.front();
    --expected.back();
    EXPECT_EQ(to_vector<int32_t>(whole), expected);
  }
}

TEST(Relay, LeavesTheArrayUsableAfterAnException) {
  const Array array = from_vector(counting(1'000'000), {1'000'000});
  const auto fail = [](std::byte*, size_t, size_t) { throw std::runtime_error("no network"); };
  EXPECT_THROW(relay(array, HostAccess::kReadWrite, fail), std::runtime_error);
  EXPECT_EQ(to_vector<int32_t>(array + 1), counting(1'000'000, 1));
}

TEST(Relay, RefusesWhatItCannotCut) {
  const Array array = from_vector(counting(6), {2, 3});
  EXPECT_THROW(relay(transpose(array), HostAccess::kRead, add_one), ValueError);
  for (const size_t piece_bytes : {size_t{0}, size_t{6}, kMostPieceBytes + 4}) {
    EXPECT_THROW(relay(array, HostAccess::kRead, add_one, piece_bytes), ValueError);
  }
}

}  // namespace
}  // namespace clarray::test
