#include <thread>

#include "device_support.h"

namespace clarray::test {
namespace {

class Fused : public testing::Test {
 protected:
  Fused() { set_fusion(Fusion::kAlways); }
  ~Fused() override { set_fusion(before_); }

  Fusion before_ = fusion();
  Table a_ = small_integers(21, 13), b_ = small_integers(21, 13);
  Array x_ = to_array(a_), y_ = to_array(b_);
};

// A pause of the process can cut a group, so it has a few tries.
TEST_F(Fused, ChainIsOneLaunch) {
  std::vector<ProfileEntry> entries;
  for (int tries = 0; tries < 5 && entries.size() != 1; ++tries) {
    Profile profile;
    const Array z = (x_ + y_) * (x_ - y_);
    entries = profile.stop();
    EXPECT_TRUE(matches(z, a_ * a_ - b_ * b_));
  }
  ASSERT_EQ(entries.size(), 1U);
  EXPECT_EQ(entries[0].ops, 3);
}

TEST_F(Fused, ReductionStoresWhatIsStillHeld) {
  const Array difference = x_ - get_item(y_, {0});
  const Array rows = sum(difference * difference, {Dims{1}, true});
  const Table expected = a_.rowwise() - b_.row(0);
  EXPECT_TRUE(matches(rows, expected.square().rowwise().sum()));
  EXPECT_TRUE(matches(difference, expected));
}

TEST_F(Fused, BatchesGrowAndShrink) {
  for (const int count : {3, 20, 2}) {
    std::vector<Array> sums;
    sums.reserve(count);
    for (int n = 0; n < count; ++n) sums.push_back(narrow(x_, 0, 0, n + 1) + n);
    for (int n = 0; n < count; ++n) EXPECT_TRUE(matches(sums[n], a_.topRows(n + 1) + n));
    sums.clear();
    trim_pool();  // so that no buffer of this batch is there for the next
  }
}

TEST_F(Fused, OutputMayTakeADeadInputsPlace) {
  for (int n = 0; n < 3; ++n) {
    x_ = x_ * 2 + y_;
    flush();
  }
  EXPECT_TRUE(matches(x_, a_ * 8 + b_ * 7));
}

TEST_F(Fused, TransposedInputGoesThroughATile) {
  const Table wide = small_integers(13, 21);
  EXPECT_TRUE(matches(transpose(to_array(wide)) * 2 + x_, wide.transpose() * 2 + a_));
}

TEST_F(Fused, ResultOutlivesTheThreadThatMadeIt) {
  std::optional<Array> z;
  std::thread([&] { z = x_ + y_; }).join();
  EXPECT_TRUE(matches(*z, a_ + b_));
}

}  // namespace
}  // namespace clarray::test
