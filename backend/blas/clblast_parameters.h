// Chooses, for each device, parameters with which CLBlast's GEMM runs and is right.
#pragma once

#include <clblast.h>

#include <array>
#include <atomic>
#include <mutex>
#include <string_view>

#include "clarray/dtype.h"

namespace clarray::blas {

// Hold this in every call to CLBlast. Its caches are process-wide, and not safe for two threads.
std::mutex& clblast_mutex();

// Throws for a failed call, naming it.
void check(clblast::StatusCode code, std::string_view call);

// Whether a failed call's status says that the kernel does not suit the device.
bool is_refused_kernel(int status);

// CLBlast's parameters for float32 and float64 on one device.
class ClblastParameters {
 public:
  // From best to worst.
  enum class Level : uint8_t {
    kTuned,   // CLBlast's own, wherever they fit the limits that the device reports
    kModest,  // small work-groups for every kernel
    kNone,    // CLBlast cannot be used
  };

  static ClblastParameters& of(int device);
  explicit ClblastParameters(int device);

  Level level(Dtype dtype) const { return levels_[ordinal(dtype)]; }

  // Moves below `refused`, unless another thread already has.
  void step_down(Dtype dtype, Level refused);

  // Whether CLBlast takes its tiled kernel, which works on padded copies, or its direct one.
  bool is_tiled(Dtype dtype, double multiply_adds) const;

  // Counts a call of the plain or the batched routine. The first at each level compiles for
  // seconds.
  bool is_first_call(Dtype dtype, bool batched) {
    return !called_[ordinal(dtype)][batched ? 1 : 0].exchange(true);
  }

 private:
  void choose(Dtype dtype, Level level);

  int device_;
  std::array<std::atomic<Level>, kDtypes.size()> levels_{};
  std::array<std::array<std::atomic<bool>, 2>, kDtypes.size()> called_{};
  std::array<size_t, kDtypes.size()> least_tiled_size_{};
};

}  // namespace clarray::blas
