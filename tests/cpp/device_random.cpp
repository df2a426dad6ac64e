#include <Random123/philox.h>

#include "device_support.h"

namespace clarray::test {
namespace {

TEST(Random, IsRandom123sPhilox) {
  constexpr uint32_t kBlocks = 100;
  RandomState state(0x0123456789abcdef);
  for (const uint32_t first_block : {0U, kBlocks}) {
    Table expected(kBlocks, 4);
    for (uint32_t block = 0; block < kBlocks; ++block) {
      const r123::Philox4x32::ctr_type bits =
          r123::Philox4x32()({{first_block + block, 0, 0, 0}}, {{0x89abcdef, 0x01234567}});
      for (int n = 0; n < 4; ++n) expected(block, n) = (bits[n] >> 8) * 0x1p-24;
    }
    EXPECT_TRUE(matches(state.random({kBlocks, 4}, Dtype::kFloat32), expected));
  }
}

}  // namespace
}  // namespace clarray::test
