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
#include "runtime/sharing.h"
#include "runtime/staging.h"

namespace clarray::runtime {

// All that clarray holds for one device.
class Context {
 public:
  // Throws in a forked child.
  static Context& of(int device);
  explicit Context(int device);

  // The same, but if the device has no context yet, it takes this one.
  static Context& of(int device, const cl::Context& offered);

  // Null unless a device has it.
  static Context* find(const cl::Context& handle);

  int id() const { return id_; }
  const DeviceInfo& info() const { return info_; }
  const cl::Context& handle() const { return handle_; }
  Pool& pool() { return pool_; }
  ProgramCache& programs() { return programs_; }
  Staging& staging() { return staging_; }

  // A queue that no stream has. None is ever destroyed, since that would have to wait for its work.
  std::shared_ptr<Queue> lend_queue();
  const std::shared_ptr<Queue>& default_queue() const { return default_queue_; }
  std::vector<Queue*> queues();

  // For an in-order queue of this context, which is then kept for good.
  std::shared_ptr<Queue> adopt_queue(const cl::CommandQueue& handle);

  // The calling thread's queue on this device.
  const std::shared_ptr<Queue>& current_queue() const;
  void set_current_queue(std::shared_ptr<Queue> queue) const;

  // Waits for every queue, as `wait_for` does.
  void finish();

  // Gives the driver back all the memory that no array needs. It waits, as `finish` does.
  void reclaim_memory();

  Owners owners;

 private:
  Queue& add_queue(cl::CommandQueue handle);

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
