// The ways to run a convolution. Each offers plans, with the time that it predicts for them.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "blas/table.h"
#include "nn/slices.h"
#include "nn/window.h"

namespace clarray::nn {

// Each writes one of a convolution's three arrays, and reads the other two.
enum class Pass : uint8_t { kForward, kTranspose, kFilter };

// One pass of y = convolution(x, w). The arrays are C-contiguous, not empty, and do not overlap.
struct Convolution {
  int64_t batch() const { return x.shape()[0]; }
  int64_t channels() const { return w.shape()[1]; }          // of x, in one group
  int64_t filters() const { return w.shape()[0] / groups; }  // of y, in one group
  const Array& result() const { return pass == Pass::kForward ? y : pass == Pass::kFilter ? w : x; }
  Dtype dtype() const { return x.dtype(); }
  int device() const { return x.device(); }

  // The multiply-adds, padding included.
  double steps() const {
    return static_cast<double>(y.size()) * static_cast<double>(channels() * window.taps.product());
  }

  std::string_view op;
  Pass pass;
  Window window;
  int64_t groups;
  Array x, w, y;
  std::optional<Array> bias;  // broadcasts to the result
  blas::TableInUse* table = &blas::TableInUse::of(device());
};

struct Plan {
  std::string_view method;
  double seconds;
  std::function<void()> run;       // refers to the convolution
  std::optional<blas::Tile> tile;  // of its products; `run` throws Refusal if that is refused
};
using Plans = std::vector<Plan>;

// One product whose factor gathers the windows from the images. A transpose must have no stride.
void plan_implicit(const Convolution& convolution, Plans& plans);

// For a transpose: a product gives each tap's share of each output, and a second kernel adds them.
void plan_shares(const Convolution& convolution, Plans& plans);

// For small square filters with no stride or dilation.
void plan_winograd(const Convolution& convolution, Plans& plans);

// Plain loops, which suit groups too small for a product, as in a depthwise convolution.
void plan_direct(const Convolution& convolution, Plans& plans);

// Those of every method.
Plans plans_for(const Convolution& convolution);

// Of a launch that takes the device `seconds`, as the model of products counts them.
double launch_seconds(double seconds, int device);

}  // namespace clarray::nn
