// A short run of the fuzzer's inputs. `make fuzz` is the long one, under the sanitizers.
#include "../fuzz/inputs.h"
#include "dialect_support.h"

namespace clarray::dialect::testing {
namespace {

TEST(DialectFuzz, SeedsAreValid) {
  for (const fuzz::Input& seed : fuzz::seeds()) {
    EXPECT_EQ(error_from([&] { fuzz::translate(seed); }), "no error");
  }
}

TEST(DialectFuzz, ThrowsOnlyCompileError) {
  constexpr int kRounds = 2000;
  int translated[3] = {};
  for (int seed = 0; seed < kRounds; ++seed) {
    const fuzz::Input input = fuzz::make_input(seed);
    std::string message;
    ASSERT_NO_THROW(message = error_from([&] { fuzz::translate(input); }))
        << "seed " << seed << ": " << to_string(input);
    translated[input.kind] += message == "no error";
  }
  // Or the later stages were hardly reached.
  for (const int count : translated) EXPECT_GT(count, kRounds / 300);
}

}  // namespace
}  // namespace clarray::dialect::testing
