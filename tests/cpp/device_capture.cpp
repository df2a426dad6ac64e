#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "clarray/clarray.h"
#include "engine/capture/arena.h"

namespace clarray {
namespace {

using engine::Arena;
using engine::Tenant;
using testing::HasSubstr;

TEST(Capture, ReplaysOnNewArguments) {
  int calls = 0;
  const Array total = zeros({}, Dtype::kFloat32);
  const Captured step = capture([&](const std::vector<Array>& arrays) {
    ++calls;
    total += sum(arrays[0] * arrays[0]);
    return std::vector{arrays[0] + total};
  });
  float expected = 0;
  for (int n = 0; n < 6; ++n) {
    const auto x = static_cast<float>(n);
    expected += x * x + 1;
    EXPECT_EQ(to_vector<float>(step({from_vector<float>({x, 1}, {2})})[0]),
              (std::vector{x + expected, 1 + expected}));
  }
  EXPECT_EQ(calls, 2);
  EXPECT_EQ(step.report().replays, 4);
}

TEST(Capture, DropoutMasksAreTheEagerOnes) {
  const Array x = full({64}, 1, Dtype::kFloat32);
  const auto drop_with = [&](RandomState& masks) {
    const auto [seed, draw] = masks.advance(1);
    return std::vector{nn::dropout(x, 0.5, seed, draw)};
  };
  RandomState masks(7), twin(7);
  const Captured drop = capture([&](const std::vector<Array>&) { return drop_with(masks); });
  for (int n = 0; n < 6; ++n) {
    EXPECT_EQ(to_vector<float>(drop({})[0]), to_vector<float>(drop_with(twin)[0]));
  }
  EXPECT_EQ(drop.report().replays, 4);
}

TEST(Capture, SaysOnceWhyItRunsEagerly) {
  const Captured add_first = capture([](const std::vector<Array>& arrays) {
    return std::vector{arrays[0] + to_vector<float>(arrays[0] * 2)[0]};
  });
  testing::internal::CaptureStderr();
  for (int n = 0; n < 8; ++n) {
    const auto x = static_cast<float>(n);
    EXPECT_EQ(to_vector<float>(add_first({from_vector<float>({x}, {1})})[0])[0], 3 * x);
  }
  const std::string message = testing::internal::GetCapturedStderr();
  EXPECT_THAT(message, HasSubstr("reads a device value on the host"));
  EXPECT_EQ(std::count(message.begin(), message.end(), '\n'), 1);
}

// The larger count passes the number that are fitted one by one.
TEST(Arena, TenantsThatLiveTogetherShareNoBytes) {
  constexpr uint64_t kMostBytes = 1 << 16;
  std::mt19937 random(0);
  for (const int count : {1, 100, 2500}) {
    std::vector<Tenant> tenants;
    for (int n = 0; n < count; ++n) {
      const int first = static_cast<int>(random() % 300);
      tenants.push_back({1 + random() % (uint64_t{2} << random() % 18), first,
                         first + static_cast<int>(random() % 20), random() % 16 == 0});
    }
    const Arena arena(tenants, kMostBytes);
    for (int a = 0; a < count; ++a) {
      const auto [buffer, start] = arena.places[a];
      const uint64_t end = start + tenants[a].bytes;
      ASSERT_LE(end, arena.buffer_bytes[buffer]);
      ASSERT_EQ(start % Arena::kAlignment, 0);
      ASSERT_TRUE(start == 0 || !tenants[a].needs_origin);
      for (int b = 0; b < a; ++b) {
        const Arena::Place& other = arena.places[b];
        ASSERT_TRUE(other.buffer != buffer || other.offset >= end ||
                    other.offset + tenants[b].bytes <= start ||
                    tenants[a].last < tenants[b].first || tenants[b].last < tenants[a].first);
      }
    }
  }
}

TEST(Arena, SmallTenantsShareALargeOnesBytes) {
  const Arena arena({{2048, 0, 1, false}, {1024, 2, 3, false}, {1000, 3, 4, false}}, 1 << 20);
  EXPECT_EQ(arena.buffer_bytes, std::vector<uint64_t>{2048});
}

}  // namespace
}  // namespace clarray
