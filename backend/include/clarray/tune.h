// Finds the kernels that multiply matrices and convolve fastest on a device.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "clarray/device.h"
#include "clarray/dtype.h"

namespace clarray {

struct TuneOptions {
  double seconds = 120;  // a compile that has begun may run past this

  // Called often, with the share of the work that is done and the kernel at hand. If it throws,
  // tuning ends and nothing is saved.
  std::function<void(double, std::string_view)> progress;
};

// What became of one kernel.
struct TuneTrial {
  enum class Outcome : uint8_t {
    kKept,
    kSlower,
    kWrong,   // a result was
    kFailed,  // to build or to launch
  };

  Dtype dtype;
  std::string kernel;
  Outcome outcome;
  std::string problem;  // if it was wrong or failed
  double flops;         // each second, on a convolution, or the square product that suits it best
};

struct TuneReport {
  std::string path;  // of the saved file, in UTF-8
  std::vector<TuneTrial> trials;
  int untried = 0;  // for lack of time
};

// Saves the outcome for this device and driver. This process and all later ones then use it.
TuneReport tune(const TuneOptions& options = {}, int device = current_device());

}  // namespace clarray
