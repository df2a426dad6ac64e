#pragma once

#include <CL/opencl.hpp>
#include <memory>
#include <mutex>
#include <vector>

#include "clarray/device.h"
#include "runtime/pool.h"
#include "runtime/programs.h"
#include "runtime/queue.h"

namespace clarray::runtime {

// All that clarray holds for one device.
class Context {
 public:
  static Context& of(int device);
  explicit Context(int device);

  const DeviceInfo& info() const { return info_; }
  const cl::Context& handle() const { return handle_; }
  Pool& pool() { return pool_; }
  ProgramCache& programs() { return programs_; }

  std::shared_ptr<Queue> create_queue();
  const std::shared_ptr<Queue>& default_queue() const { return default_queue_; }

  // The calling thread's queue on this device.
  const std::shared_ptr<Queue>& current_queue() const;
  void set_current_queue(std::shared_ptr<Queue> queue) const;

  // Waits for every queue.
  void finish();

 private:
  int id_;
  const DeviceInfo& info_;
  cl::Device device_;
  cl::Context handle_;
  Pool pool_;
  ProgramCache programs_;
  std::mutex queues_mutex_;
  std::vector<std::weak_ptr<Queue>> queues_;
  std::shared_ptr<Queue> default_queue_;
};

}  // namespace clarray::runtime
