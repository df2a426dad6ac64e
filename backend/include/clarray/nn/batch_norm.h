// Batch normalisation: y = (x - mean) / sqrt(var + eps) * gamma + beta, with statistics over
// `axes`.
//
// `gamma` has the shape of `x` without those axes, or with length one on them, and every other
// parameter and statistic has its shape. By default the axes are the first, and those that follow
// gamma's: (0, 2, 3) for images and a 1-d gamma. Parameters may have any float dtype. The
// arithmetic is float64 if `x` or `gamma` is, and otherwise float32.
#pragma once

#include <optional>

#include "clarray/array.h"

namespace clarray::nn {

struct BatchNormOptions {
  std::optional<Dims> axes;
  double eps = 2e-5;
};

// Each becomes decay * itself + (1 - decay) * the batch's, whose variance is taken unbiased.
struct RunningStatistics {
  static constexpr double kDefaultDecay = 0.9;

  Array mean, var;
  double decay = kDefaultDecay;
};

struct BatchNormResult {
  Array y;
  Array mean, inv_std;  // of the batch, in the dtype of the arithmetic
};

struct BatchNormGradients {
  Array x, gamma, beta;
};

// For training: normalises by the batch's own statistics.
BatchNormResult batch_norm(const Array& x, const Array& gamma, const Array& beta,
                           const std::optional<RunningStatistics>& running = std::nullopt,
                           const BatchNormOptions& options = {});

// `mean` and `inv_std` are those that batch_norm gave for this `x`.
BatchNormGradients batch_norm_gradient(const Array& x, const Array& gamma, const Array& gy,
                                       const Array& mean, const Array& inv_std,
                                       const std::optional<Dims>& axes = std::nullopt);

// For inference: normalises by the given statistics, which the gradient takes as constants.
Array fixed_batch_norm(const Array& x, const Array& gamma, const Array& beta, const Array& mean,
                       const Array& var, const BatchNormOptions& options = {});
BatchNormGradients fixed_batch_norm_gradient(const Array& x, const Array& gamma, const Array& gy,
                                             const Array& mean, const Array& var,
                                             const BatchNormOptions& options = {});

}  // namespace clarray::nn
