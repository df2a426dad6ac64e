#include <clarray/clarray.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>

namespace clarray {
namespace {

using ::testing::ElementsAre;

struct Line {
  float slope;
  int32_t intercept;
};

TEST(RawKernel, ComesFromAFileAndSharesItsModulesVariables) {
  const std::string path = ::testing::TempDir() + "clarray noyau \u00e9.cu";
  std::ofstream(std::filesystem::u8path(path), std::ios::binary)
      << "\xef\xbb\xbfstruct Line { float slope; int intercept; };\r\n__device__ int calls;\r\n"
         "template <class T> __global__ void apply(T* x, Line line) {\r\n"
         "  x[blockIdx.x] = x[blockIdx.x] * line.slope + line.intercept + EXTRA;\r\n"
         "  atomicAdd(&calls, 1);\r\n}";
  const RawModule module = RawModule::from_file(path, {"-DEXTRA=10"});
  std::filesystem::remove(std::filesystem::u8path(path));
  EXPECT_THROW(RawModule::from_file(path), ValueError);

  const RawKernel apply = module.get_function("apply<float>");
  const Array x = from_vector<float>({1, 2, 3}, {3});
  const RawArgument line = RawArgument::of_struct(Line{0.5, 100});
  apply({2}, {1}, {narrow(x, 0, 1, 2), line});
  EXPECT_THAT(to_vector<float>(x), ElementsAre(1, 111, 111.5));
  EXPECT_THAT(to_vector<int32_t>(reinterpret(module.get_global("calls"), Dtype::kInt32)),
              ElementsAre(2));

  EXPECT_THROW(apply({1}, {1}, {x, 1}), TypeError);
  apply({1}, {1}, {nullptr, line});
  EXPECT_THROW(synchronize(), IndexError);
}

}  // namespace
}  // namespace clarray
