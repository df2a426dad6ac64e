#include <atomic>
#include <thread>

#include "device_support.h"
#include "runtime/context.h"

namespace clarray::test {
namespace {

// Holds back the current stream's later work until it is opened.
class Gate {
 public:
  Gate() { runtime::Context::of(0).current_queue()->wait(event_); }
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() { open(); }

  void open() { event_.setStatus(CL_COMPLETE); }

 private:
  cl::UserEvent event_{runtime::Context::of(0).handle()};
};

class Streams : public testing::Test {
 protected:
  // Some drivers wait for the device when they first load a kernel, which a closed gate forbids.
  Streams() {
    x_ += x_;
    x_ *= 3;
    copyto(x_, 1);
    synchronize();
  }
  ~Streams() override { Stream::null().use(); }

  const Array x_ = ones({1, 1000}, Dtype::kFloat32);
  const Stream first_ = Stream::create(), second_ = Stream::create();
};

TEST_F(Streams, ReturnBeforeTheDeviceHasRun) {
  first_.use();
  Gate gate;
  x_ *= 3;
  const Event event = first_.record();
  EXPECT_FALSE(event.done());
  gate.open();
  event.synchronize();
  EXPECT_TRUE(event.done());
  EXPECT_TRUE(matches(x_, Table::Constant(1, 1000, 3)));
}

TEST_F(Streams, WaitForAnEvent) {
  first_.use();
  Gate gate;
  second_.wait(first_.record());
  const Event after = second_.record();
  std::this_thread::sleep_for(std::chrono::milliseconds(50));  // time for it to run too early
  EXPECT_FALSE(after.done());
  gate.open();
  after.synchronize();
}

TEST_F(Streams, KeepTheUsesOfAnArrayInOrder) {
  first_.use();
  Gate gate;
  x_ *= 3;
  second_.use();
  copyto(x_, 5);
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  gate.open();
  synchronize();
  EXPECT_TRUE(matches(x_, Table::Constant(1, 1000, 5)));
}

TEST_F(Streams, DoNotRecycleMemoryThatIsStillToBeRead) {
  first_.use();
  std::optional<Array> temporary = full(x_.shape(), 2, Dtype::kFloat32);
  cl_mem buffer = buffer_of(*temporary);
  Gate gate;
  x_ += *temporary;
  flush();
  temporary.reset();
  second_.use();
  ASSERT_EQ(buffer_of(full(x_.shape(), 100, Dtype::kFloat32)), buffer);
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  gate.open();
  EXPECT_TRUE(matches(x_, Table::Constant(1, 1000, 3)));
}

TEST_F(Streams, HoldBackAThreadThatRunsFarAhead) {
  constexpr int kCommands = 5000;
  Gate gate;
  std::atomic<int> queued{0};
  std::thread eager([&] {
    for (; queued < kCommands; ++queued) x_ *= max(x_, {Dims{0}});  // at least a launch for each
  });
  for (int seen = -1; seen != queued; std::this_thread::sleep_for(std::chrono::milliseconds(100))) {
    seen = queued;
  }
  EXPECT_LE(queued, 1024);
  gate.open();
  eager.join();
}

TEST_F(Streams, BelongToOneThread) {
  first_.use();
  std::thread([] { EXPECT_EQ(Stream::current().handle(), Stream::null().handle()); }).join();
  EXPECT_EQ(Stream::current().handle(), first_.handle());
}

TEST_F(Streams, LetThreadsShareKernelsAndArrays) {
  const Array total = zeros(x_.shape(), Dtype::kFloat32);
  std::vector<std::thread> threads;
  for (int id = 1; id <= 4; ++id) {
    threads.emplace_back([&, id] {
      if (id % 2 == 0) Stream::create().use();
      for (int n = 0; n < 50; ++n) total += x_ * id;
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_TRUE(matches(total, Table::Constant(1, 1000, 500)));
}

}  // namespace
}  // namespace clarray::test
