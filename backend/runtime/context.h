#pragma once

#include <CL/opencl.hpp>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "clarray/device.h"
#include "runtime/pool.h"
#include "runtime/programs.h"
#include "runtime/queue.h"
#include "runtime/staging.h"

namespace clarray::runtime {

// All that clarray holds for one device.
class Context {
 public:
  // Throws in a forked child.
  static Context& of(int device);
  explicit Context(int device);

  const DeviceInfo& info() const { return info_; }
  const cl::Context& handle() const { return handle_; }
  Pool& pool() { return pool_; }
  ProgramCache& programs() { return programs_; }
  Staging& staging() { return staging_; }

  // A queue that no stream has. None is ever destroyed, since that would have to wait for its work.
  std::shared_ptr<Queue> lend_queue();
  const std::shared_ptr<Queue>& default_queue() const { return default_queue_; }
  std::vector<Queue*> queues();

  // The calling thread's queue on this device.
  const std::shared_ptr<Queue>& current_queue() const;
  void set_current_queue(std::shared_ptr<Queue> queue) const;

  // Waits for every queue, as `wait_for` does.
  void finish();

  // Gives the driver back all the memory that no array needs. It waits, as `finish` does.
  void reclaim_memory();

 private:
  int id_;
  const DeviceInfo& info_;
  cl::Device device_;
  cl::Context handle_;
  Pool pool_;
  ProgramCache programs_;
  Staging staging_;
  std::mutex queues_mutex_;
  std::deque<Queue> queues_;
  std::shared_ptr<Queue> default_queue_;
};

// Calls `stop`, which ends a thread of clarray's own, before the devices are drained.
void stop_at_exit(std::function<void()> stop);

// Calls `release` at exit, once the devices are idle and while their drivers are still loaded.
void release_at_exit(void (*release)());

}  // namespace clarray::runtime
