#include <fstream>

#include "device_support.h"
#include "runtime/context.h"
#include "runtime/discovery.h"
#include "runtime/status.h"

namespace clarray::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* kSource = "__kernel void answer(__global int* x) { *x = 42; }";

class Programs : public testing::Test {
 protected:
  ~Programs() override { fs::remove_all(folder_); }

  // What a new process would have.
  runtime::ProgramCache open(const fs::path& folder, const DeviceInfo& info = devices()[0]) const {
    return {context_.handle(), cl::Device(runtime::device_handle(devices()[0]), true), info,
            runtime::BinaryStore(folder)};
  }

  // Builds and runs the kernel, and gives the number of compiles that the cache has needed.
  int compiles_to_run(runtime::ProgramCache&& cache) const {
    const cl::Buffer buffer(context_.handle(), CL_MEM_READ_WRITE, sizeof(int));
    cl::Kernel kernel(cache.get(kSource), "answer");
    kernel.setArg(0, buffer);
    const cl::CommandQueue& queue = context_.default_queue()->handle();
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(1), cl::NDRange(1));
    int answer = 0;
    queue.enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof(answer), &answer);
    EXPECT_EQ(answer, 42);
    return cache.compile_count();
  }

  fs::path only_file() const { return fs::directory_iterator(folder_ / "kernels")->path(); }

  runtime::Context& context_ = runtime::Context::of(0);
  const fs::path folder_ =
      fs::path(testing::TempDir()) / ("caché " + std::to_string(std::random_device()()));
};

TEST_F(Programs, CompileOnceInAProcess) {
  runtime::ProgramCache cache = open({});
  cache.get(kSource);
  EXPECT_EQ(compiles_to_run(std::move(cache)), 1);
}

TEST_F(Programs, ComeFromDiskInTheNextProcess) {
  EXPECT_EQ(compiles_to_run(open(folder_)), 1);
  EXPECT_EQ(compiles_to_run(open(folder_)), 0);
}

TEST_F(Programs, AreCompiledAgainForANewDriver) {
  open(folder_).get(kSource);
  DeviceInfo updated = devices()[0];
  updated.driver += ".1";
  EXPECT_EQ(compiles_to_run(open(folder_, updated)), 1);
}

TEST_F(Programs, ReplaceAShortenedOrAlteredFile) {
  open(folder_).get(kSource);
  fs::resize_file(only_file(), fs::file_size(only_file()) / 2);
  EXPECT_EQ(compiles_to_run(open(folder_)), 1);
  std::fstream(only_file(), std::ios::in | std::ios::out).seekp(-60, std::ios::end) << "damage";
  EXPECT_EQ(compiles_to_run(open(folder_)), 1);
  EXPECT_EQ(compiles_to_run(open(folder_)), 0);
}

TEST_F(Programs, RunIfTheFolderCannotBeMade) {
  std::ofstream(folder_) << "a file, not a folder";
  EXPECT_EQ(compiles_to_run(open(folder_ / "below")), 1);
}

TEST_F(Programs, ShowTheLogAndTheSourceOfAFailedBuild) {
  EXPECT_THAT([&] { open({}).get("\n__kernel void k() { mistake; }"); },
              throws<CompileError>("clBuildProgram", "undeclared", "   2 __kernel void k()"));
}

TEST_F(Programs, AreSharedByAllSizesAndScalars) {
  const auto compute = [](int64_t side, double scale) {
    sum(full({side, side}, scale, Dtype::kFloat32) * scale);
  };
  compute(5, 1.5);
  const int before = context_.programs().compile_count();
  compute(301, -2);
  EXPECT_EQ(context_.programs().compile_count(), before);
}

TEST(Status, NamesTheCallTheCodeAndARemedy) {
  EXPECT_THAT([] { runtime::check(CL_OUT_OF_RESOURCES, "clFinish"); },
              throws<DeviceError>("clFinish", "CL_OUT_OF_RESOURCES (-5)", "smaller"));
  EXPECT_THAT([] { runtime::check(CL_MEM_OBJECT_ALLOCATION_FAILURE, "clEnqueueNDRangeKernel"); },
              throws<OutOfMemoryError>("clEnqueueNDRangeKernel", "(-4)"));
  EXPECT_THAT([] { runtime::check(-9999, "clFlush"); }, throws<DeviceError>("clFlush", "-9999"));
}

}  // namespace
}  // namespace clarray::test
