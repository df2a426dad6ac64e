// Devices, streams and events.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace clarray {

// Transfers between a device and the host go in pieces of at most this size.
inline constexpr size_t kMostPieceBytes = size_t{2} << 20;

namespace runtime {
class Queue;
}

std::string_view version();

// Best first.
enum class DeviceType : uint8_t { kDiscreteGpu, kIntegratedGpu, kAccelerator, kCpu };

std::string_view name_of(DeviceType type);

struct DeviceInfo {
  std::string name, platform, vendor, version, driver;
  std::string problem;     // why clarray cannot use it; empty if it can
  void* handle = nullptr;  // the cl_device_id
  DeviceType type = DeviceType::kCpu;
  int rank = 0;            // in best-first order: the index that CLARRAY_DEVICE takes
  int platform_index = 0;  // as the OpenCL loader lists it
  int device_index = 0;    // within the platform
  int compute_units = 1;
  int clock_mhz = 0;
  int address_bits = 0;
  int vector_bytes = 0;                                       // of a native vector of floats
  uint64_t memory = 0, max_allocation = 0, local_memory = 0;  // bytes
  size_t max_work_group_size = 1, max_parameter_bytes = 0;
  std::array<size_t, 3> max_work_item_sizes = {1, 1, 1};
  bool fp64 = false;
  bool int64_atomics = false;
  bool unified_memory = false;
  bool dedicated_local_memory = false;
  bool correctly_rounded_divide = false;
  bool cuts_long_loops = false;  // it silently ends a work-item's loops after 65,535 steps in all
};

struct PlatformInfo {
  std::string name, version;
  std::string problem;              // why it has no devices
  std::vector<DeviceInfo> devices;  // usable or not, and with no rank
};

// Every installed driver, as the OpenCL loader lists them.
const std::vector<PlatformInfo>& platforms();

// Every usable device, best first, but with the one that CLARRAY_DEVICE names moved to the front.
// A device's id is its position here. Throws DeviceError, saying what to install, if there is none.
const std::vector<DeviceInfo>& devices();

// The device on which this thread creates arrays; 0 at first. An op runs where its arrays are.
int current_device();
void set_current_device(int device);

// Waits for all of a device's work, and throws any fault that a kernel found.
void synchronize(int device = current_device());

// Waits for every device in use. It runs at exit, since drivers crash if unloaded mid-kernel.
void drain_devices() noexcept;

class Event;

// A queue of work on one device. Work on one stream runs in order. Work on different streams may
// overlap, but two uses of the same memory always run in the order that they were issued.
class Stream {
 public:
  static Stream create(int device = current_device());
  static Stream null(int device = current_device());
  static Stream current(int device = current_device());

  // Sends this thread's later work on the device to this stream.
  void use() const;

  int device() const;
  uintptr_t handle() const;  // the cl_command_queue
  Event record() const;
  void wait(const Event& event) const;
  void synchronize() const;

 private:
  explicit Stream(std::shared_ptr<runtime::Queue> queue) : queue_(std::move(queue)) {}

  std::shared_ptr<runtime::Queue> queue_;
};

// A point in a stream.
class Event {
 public:
  bool done() const;
  void synchronize() const;

 private:
  friend class Stream;
  struct State;
  explicit Event(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

// A device's memory pool, in bytes.
struct PoolUsage {
  uint64_t used = 0;    // held by arrays
  uint64_t cached = 0;  // kept for reuse
  uint64_t cached_blocks = 0;
  uint64_t limit = 0;  // on used and cached together; 0 for none
};

PoolUsage pool_usage(int device = current_device());

// Gives the cached blocks back to the driver.
void trim_pool(int device = current_device());

// Past the limit, a new array throws OutOfMemoryError. Zero removes it.
void set_pool_limit(uint64_t bytes, int device = current_device());

}  // namespace clarray
