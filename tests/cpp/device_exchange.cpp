#include <CL/opencl.hpp>

#include "device_support.h"

namespace clarray::test {
namespace {

using testing::Each;
using testing::ElementsAre;

class Exchange : public testing::Test {
 protected:
  const cl::Context context_{opencl_context(), true};
  const cl::CommandQueue queue_{context_, context_.getInfo<CL_CONTEXT_DEVICES>().front()};
};

TEST_F(Exchange, OpsOnAnExportFallBetweenTheCommandsOfItsQueue) {
  const Array x = ones({100}, Dtype::kFloat32);
  x += x;  // a driver may wait for the device when it first loads a kernel
  const cl::Buffer buffer(export_buffer(x, queue_.get()), true);
  cl::UserEvent gate(context_);
  const std::vector<cl::Event> gates{gate};
  std::vector<float> seen(100);

  queue_.enqueueFillBuffer(buffer, 5.0f, 0, x.nbytes(), &gates);
  x += x;
  queue_.enqueueReadBuffer(buffer, CL_FALSE, 0, x.nbytes(), seen.data());
  gate.setStatus(CL_COMPLETE);
  queue_.finish();
  EXPECT_THAT(seen, Each(10));
}

TEST_F(Exchange, AnImportIsAViewThatKeepsItsOwner) {
  std::vector<float> values{0, 1, 2, 3};
  const cl::Buffer buffer(context_, CL_MEM_COPY_HOST_PTR, 4 * sizeof(float), values.data());
  auto owner = std::make_shared<int>();
  const std::weak_ptr<int> watched = owner;
  std::optional<Array> odd = import_buffer({buffer.get(), 12, Dtype::kFloat32, {2}, Dims{-2}},
                                           {queue_.get(), std::move(owner)});
  *odd += *odd;
  queue_.enqueueReadBuffer(buffer, CL_TRUE, 0, 4 * sizeof(float), values.data());
  EXPECT_THAT(values, ElementsAre(0, 2, 2, 6));
  synchronize();
  EXPECT_FALSE(watched.expired());
  odd.reset();
  synchronize();
  EXPECT_TRUE(watched.expired());
  EXPECT_THROW(import_buffer({buffer.get(), 4, Dtype::kFloat32, {4}}), ValueError);
}

}  // namespace
}  // namespace clarray::test
