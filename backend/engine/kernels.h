// The compiled kernels of one device, by the key of their plans.
#pragma once

#include <string>
#include <unordered_map>

#include "engine/launch.h"
#include "runtime/context.h"

namespace clarray::engine {

struct Kernel {
  cl::Kernel handle;
  int64_t group_size;
  int parts_in_use;  // whose arguments may name buffers
  bool is_cramped;   // the driver allows it smaller groups than others of its kind
  bool has_run = false;
};

// Prints a program on standard error, if CLARRAY_PRINT_KERNELS asks for that.
void print_if_asked(std::string label, const std::string& source);

// All but `build` need the engine's lock.
class Kernels {
 public:
  // What a build needs. It holds no arrays, so their memory is not kept while it runs.
  struct Recipe {
    std::string key, source;
    int parts;
    int local_bytes_per_item;
    int fixed_group_size;  // of a core; else 0
  };

  Kernels(runtime::Context& context, const Tuning& tuning) : context_(context), tuning_(tuning) {}

  // Sets the launch's kernel, if it has been built.
  bool find(Launch& launch);

  // The first call for a launch prints the source, if CLARRAY_PRINT_KERNELS asks for that.
  Recipe recipe_for(Launch& launch) const;
  Kernel build(const Recipe& recipe) const;
  void keep(const Recipe& recipe, Kernel kernel);

  int64_t count() const { return static_cast<int64_t>(plain_.size() + batched_.size()); }

 private:
  runtime::Context& context_;
  const Tuning& tuning_;
  std::unordered_map<std::string, Kernel> plain_, batched_;
};

}  // namespace clarray::engine
