// The calls to VkFFT. Its header is huge, so one source file includes it.
#pragma once

#include <CL/cl.h>

#include <memory>
#include <tuple>

#include "fft/passes.h"

namespace clarray::fft {

// Transforms along the middle axis of a C-contiguous array of shape (before, length, after).
struct Problem {
  int64_t before, length, after;
  Dtype dtype;  // of the result
  Direction direction;
  bool divides;          // by the length, which only an inverse may
  bool is_real = false;  // the input of a forward transform, if `after` is one

  int64_t terms() const { return is_real ? length / 2 + 1 : length; }
  auto tied() const { return std::tie(before, length, after, dtype, direction, divides, is_real); }
};

class VkFftPlan {
 public:
  virtual ~VkFftPlan() = default;

  // Null if VkFFT cannot do it with work-groups up to that size, or if this build lacks VkFFT.
  // Throws OutOfMemoryError, and CompileError.
  static std::shared_ptr<VkFftPlan> make(const Problem& problem, int device, size_t largest_group);

  virtual int64_t scratch_bytes() const = 0;

  // The input is left as it was. One thread at a time may call this.
  virtual void enqueue(cl_command_queue queue, cl_mem input, cl_mem output, cl_mem scratch) = 0;
};

}  // namespace clarray::fft
