#include "runtime/device_choice.h"

#include "device_support.h"

namespace clarray::test {
namespace {

using testing::ElementsAre;

// The names of a made-up machine's devices, in order.
std::vector<std::string> ordered(std::string_view choice) {
  std::vector<DeviceInfo> devices;
  const auto add = [&](const char* name, DeviceType type, int units, int platform, int position) {
    DeviceInfo& info = devices.emplace_back();
    info.name = name;
    info.platform = platform == 0 ? "PoCL" : "Apple";
    info.type = type;
    info.compute_units = units;
    info.clock_mhz = 800;
    info.platform_index = platform;
    info.device_index = position;
  };
  add("Core i7", DeviceType::kCpu, 64, 0, 0);
  add("Iris", DeviceType::kIntegratedGpu, 40, 1, 0);
  add("Radeon 6490M", DeviceType::kDiscreteGpu, 2, 1, 1);
  add("Radeon Pro", DeviceType::kDiscreteGpu, 24, 1, 2);
  runtime::order_devices(devices, choice);
  std::vector<std::string> names;
  for (const DeviceInfo& info : devices) names.push_back(info.name);
  return names;
}

TEST(DeviceChoice, PutsTheBestFirst) {
  EXPECT_THAT(ordered(""), ElementsAre("Radeon Pro", "Radeon 6490M", "Iris", "Core i7"));
}

TEST(DeviceChoice, MovesTheChosenOneAndKeepsTheRestInOrder) {
  for (const char* choice : {"2", "1:0", "iRIS", " Iris "}) {
    EXPECT_THAT(ordered(choice), ElementsAre("Iris", "Radeon Pro", "Radeon 6490M", "Core i7"));
  }
}

TEST(DeviceChoice, TakesTheBestWhoseNameOrPlatformMatches) {
  EXPECT_EQ(ordered("radeon")[0], "Radeon Pro");
  EXPECT_EQ(ordered("6490")[0], "Radeon 6490M");
  EXPECT_EQ(ordered("pocl")[0], "Core i7");
}

TEST(DeviceChoice, ListsTheDevicesIfNoneMatches) {
  for (const std::string choice : {"geforce", "7", "2:0", "-1"}) {
    EXPECT_THAT([&] { ordered(choice); },
                throws<DeviceError>("CLARRAY_DEVICE=" + choice, "3 or 0:0  Core i7"));
  }
}

TEST(DeviceChoice, RefusesAnIdThatIsNotThere) {
  EXPECT_THAT([] { set_current_device(99); }, throws<ValueError>("no device 99"));
  EXPECT_EQ(current_device(), 0);
}

}  // namespace
}  // namespace clarray::test
