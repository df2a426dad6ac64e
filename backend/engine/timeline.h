// The device's times for what is enqueued while a profile is open.
#pragma once

#include <CL/opencl.hpp>
#include <deque>
#include <string>
#include <vector>

#include "clarray/profile.h"
#include "runtime/queue.h"

namespace clarray::engine {

// Needs the engine's lock.
class Timeline {
 public:
  bool is_on() const { return open_profiles_ > 0; }

  size_t size() const { return finished_.size() + running_.size(); }

  // Profiles may overlap. `open` gives the number of the next entry.
  size_t open();
  void close();

  // Call this before each use of a queue.
  void prepare(runtime::Queue& queue);

  // The entry lasts as long as `event`, or else from the end of `after` to the end of `event`.
  void add(std::string name, int ops, const runtime::Queue& queue, cl::Event after,
           cl::Event event);

  // Calls `enqueue`, and adds an entry for all that it enqueues, if there is a name.
  template <typename Enqueue>
  void add_around(std::string_view name, runtime::Queue& queue, const Enqueue& enqueue) {
    if (!is_on() || name.empty()) return enqueue();
    const cl::Event before = queue.mark();
    enqueue();
    add(std::string(name), 1, queue, before, queue.mark());
  }

  // Those from number `first` on that have finished.
  std::vector<ProfileEntry> entries(size_t first);

 private:
  struct Running {
    ProfileEntry entry;
    cl::Event after, event;
  };

  void collect();

  int open_profiles_ = 0;
  std::vector<ProfileEntry> finished_;
  std::deque<Running> running_;
};

}  // namespace clarray::engine
