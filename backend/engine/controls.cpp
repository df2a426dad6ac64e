// The public calls that steer the engine and its pool.
#include <cstdlib>

#include "clarray/fusion.h"
#include "engine/engine.h"
#include "runtime/fail.h"

namespace clarray {
namespace {

using engine::Engine;

constexpr std::string_view kFusionNames[] = {"off", "auto", "always"};  // in the order of Fusion

std::atomic<Fusion>& fusion_mode() {
  static std::atomic<Fusion> mode = [] {
    const char* setting = std::getenv("CLARRAY_FUSION");
    return setting == nullptr || *setting == '\0' ? Fusion::kAuto : fusion_named(setting);
  }();
  return mode;
}

// With no block still kept for a command that waits.
runtime::Pool& settled_pool(int device) {
  Engine& engine = Engine::of(device);
  runtime::Pool& pool = runtime::Context::of(device).pool();
  runtime::Context::of(device).owners.drop_idle();
  pool.orphans.release();
  engine.flush_quietly();
  return pool;
}

// And with none on loan.
runtime::Pool& bare_pool(int device) {
  runtime::Pool& pool = settled_pool(device);
  Engine::of(device).end_loans();
  return pool;
}

}  // namespace

std::string_view name_of(Fusion mode) { return kFusionNames[static_cast<size_t>(mode)]; }

Fusion fusion_named(std::string_view name) {
  for (const Fusion mode : {Fusion::kOff, Fusion::kAuto, Fusion::kAlways}) {
    if (name_of(mode) == name) return mode;
  }
  fail<ValueError>("the fusion mode (CLARRAY_FUSION) must be off, auto or always, not {}", name);
}

Fusion fusion() { return fusion_mode(); }
void set_fusion(Fusion mode) { fusion_mode() = mode; }

void flush(int device) { Engine::of(device).flush(); }

int64_t compile_count(int device) { return Engine::of(device).compile_count(); }

PoolUsage pool_usage(int device) { return settled_pool(device).usage(); }
void trim_pool(int device) { bare_pool(device).trim(); }
void set_pool_limit(uint64_t bytes, int device) { bare_pool(device).set_limit(bytes); }

}  // namespace clarray
