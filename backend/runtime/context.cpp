#include "runtime/context.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <system_error>
#include <thread>
#include <utility>

#include "runtime/events.h"
#include "runtime/fail.h"
#include "runtime/fork.h"
#include "runtime/interpreter.h"
#include "runtime/per_device.h"
#include "runtime/status.h"

namespace clarray {
namespace runtime {
namespace {

thread_local int current_device_id = 0;
thread_local std::vector<std::shared_ptr<Queue>> current_queues;  // by device; null is the default
thread_local cl_context offered_context = nullptr;

// Memory that the host shares is mapped, and only transfers too small to repay that are staged.
constexpr size_t kUnifiedStagingChunkBytes = size_t{64} << 10;

// The exiting thread's thread-local objects are gone by now, and a driver may have some, as
// Oclgrind does. Windows cannot start a thread while it unloads a library.
void drain_at_exit() noexcept {
#ifndef _WIN32
  try {
    if (!is_forked()) std::thread(drain_devices).join();
    return;
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): no thread could be started
  }
#endif
  drain_devices();
}

struct OpenContexts {
  OpenContexts() { std::atexit(drain_at_exit); }

  std::mutex mutex;
  std::vector<Context*> all;
  std::vector<std::function<void()>> stops;
  std::vector<void (*)()> releases;
};

OpenContexts& open_contexts() {
  static auto* const kOpen = new OpenContexts;
  return *kOpen;
}
std::atomic<bool> any_context_open{false};

void stop_own_threads() {
  if (is_forked() || !any_context_open) return;
  std::unique_lock lock(open_contexts().mutex);
  const std::vector<std::function<void()>> stops = open_contexts().stops;
  lock.unlock();
  for (const std::function<void()>& stop : stops) stop();
}

// A driver's compiler makes static objects as it goes, which exit destroys before it calls any
// handler of ours. But first of all it destroys the exiting thread's thread-local objects.
struct StopsOwnThreads {
  ~StopsOwnThreads() { stop_own_threads(); }
};
#ifndef _WIN32
[[maybe_unused]] const bool kIsMainThreadWatched = [] {
  thread_local const StopsOwnThreads kAtExit;
  return true;
}();
#endif

cl::Context create_context(const cl::Device& device) {
  if (offered_context != nullptr) return cl::Context(offered_context, true);
  cl_platform_id platform = nullptr;
  check(device.getInfo(CL_DEVICE_PLATFORM, &platform), "clGetDeviceInfo");
  const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                              reinterpret_cast<cl_context_properties>(platform), 0};
  cl_int status = CL_SUCCESS;
  cl::Context context(device, properties, nullptr, nullptr, &status);
  check(status, "clCreateContext");
  return context;
}

void announce(int device, const DeviceInfo& info) {
  const char* wanted = std::getenv("CLARRAY_ANNOUNCE");
  if (wanted == nullptr || std::string_view(wanted) != "1") return;
  fmt::print(stderr, "clarray: device {} is {} ({}, {})\n", device, info.name, name_of(info.type),
             info.platform);
}

}  // namespace

Context& Context::of(int device) {
  refuse_if_forked();
  return per_device<Context>(device);
}

Context& Context::of(int device, const cl::Context& offered) {
  struct Offer {
    ~Offer() { offered_context = nullptr; }
  } const until_return;
  offered_context = offered.get();
  return of(device);
}

Context* Context::find(const cl::Context& handle) {
  if (!any_context_open) return nullptr;
  const std::lock_guard lock(open_contexts().mutex);
  for (Context* context : open_contexts().all) {
    if (context->handle() == handle) return context;
  }
  return nullptr;
}

Context::Context(int device)
    : id_(device),
      info_(device_info(device)),
      device_(device_handle(info_), true),
      handle_(create_context(device_)),
      pool_(handle_, info_),
      programs_(handle_, device_, info_, BinaryStore(BinaryStore::default_folder())),
      staging_(device, handle_, device_,
               info_.unified_memory ? kUnifiedStagingChunkBytes : kMostPieceBytes),
      default_queue_(lend_queue()) {
  // For a while after a callback, that driver takes twice as long over each launch.
  if (info_.platform.find("NVIDIA") != std::string::npos) avoid_event_callbacks();
  announce(device, info_);
  OpenContexts& open = open_contexts();
  const std::lock_guard lock(open.mutex);
  open.all.push_back(this);
  any_context_open = true;
}

Queue& Context::add_queue(cl::CommandQueue handle) {
  return queues_.emplace_back(id_, static_cast<int>(queues_.size()), handle_, device_,
                              std::move(handle));
}

std::shared_ptr<Queue> Context::adopt_queue(const cl::CommandQueue& handle) {
  const std::lock_guard lock(queues_mutex_);
  const auto is_it = [&](const Queue& queue) { return queue.plain() == handle; };
  const auto found = std::find_if(queues_.begin(), queues_.end(), is_it);
  Queue& queue = found != queues_.end() ? *found : add_queue(handle);
  queue.is_lent = true;
  return {&queue, [](Queue*) {}};
}

std::shared_ptr<Queue> Context::lend_queue() {
  const std::lock_guard lock(queues_mutex_);
  const auto is_free = [](const Queue& queue) { return !queue.is_lent; };
  const auto found = std::find_if(queues_.begin(), queues_.end(), is_free);
  Queue& queue = found != queues_.end() ? *found : add_queue({});
  queue.is_lent = true;
  return {&queue, [](Queue* returned) { returned->is_lent = false; }};
}

const std::shared_ptr<Queue>& Context::current_queue() const {
  const bool chosen = static_cast<size_t>(id_) < current_queues.size() && current_queues[id_];
  return chosen ? current_queues[id_] : default_queue_;
}

void Context::set_current_queue(std::shared_ptr<Queue> queue) const {
  current_queues.resize(devices().size());
  current_queues[id_] = std::move(queue);
}

std::vector<Queue*> Context::queues() {
  std::vector<Queue*> all;
  const std::lock_guard lock(queues_mutex_);
  for (Queue& queue : queues_) all.push_back(&queue);
  return all;
}

void Context::finish() {
  for (Queue* queue : queues()) wait_for(queue->mark());
  owners.drop_idle();
}

void Context::reclaim_memory() {
  consult(interpreter().collect_garbage);
  pool_.orphans.release();
  finish();  // a released buffer lives on until the commands that use it have run
  pool_.trim();
}

void stop_at_exit(std::function<void()> stop) {
  const std::lock_guard lock(open_contexts().mutex);
  open_contexts().stops.push_back(std::move(stop));
}

void release_at_exit(void (*release)()) {
  std::atexit(drain_at_exit);  // again, so that it runs before the caller's statics are destroyed
  const std::lock_guard lock(open_contexts().mutex);
  open_contexts().releases.push_back(release);
}

}  // namespace runtime

int current_device() { return runtime::current_device_id; }

void set_current_device(int device) {
  runtime::device_info(device);
  runtime::current_device_id = device;
}

void drain_devices() noexcept {
  if (runtime::is_forked() || !runtime::any_context_open) return;
  runtime::stop_own_threads();
  runtime::wait_for_blocking_threads();
  runtime::OpenContexts& open = runtime::open_contexts();
  const std::lock_guard lock(open.mutex);
  for (runtime::Context* context : open.all) {
    for (const runtime::Queue* queue : context->queues()) {
      runtime::log_failure(queue->handle().finish(), "clFinish");
    }
  }
  for (const auto release : std::exchange(open.releases, {})) release();
}

}  // namespace clarray
