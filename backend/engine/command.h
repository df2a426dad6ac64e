// What an op hands to the engine: what to compute, and the arrays that it reads and writes.
#pragma once

#include <CL/cl.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "array/shape.h"
#include "clarray/array.h"
#include "dialect/body.h"
#include "engine/tuning.h"

namespace clarray::runtime {
class Queue;
}

namespace clarray::engine {

using BodyPtr = std::shared_ptr<const dialect::Body>;

// The work-groups of a body's core.
struct Grid {
  int64_t groups = 0;
  int64_t wave = 1;  // groups that fill the device: a long launch is cut into multiples of this
  int64_t row = 1;   // of the output: the core's runs of elements stay within one
};

// The sizes that a body or its core works with, which it finds in `site->numbers`. They cost less
// to pass than scalars. One body always has the same count of them.
struct Geometry {
  void add(int64_t value) { numbers.push_back(value); }
  void add_divisor(int64_t value);  // three numbers, for CLARRAY_DIVIDE in kernels/prelude.cl

  std::vector<int64_t> numbers;
  int64_t reach = 0;  // the greatest index that it forms, if the arrays' sizes do not bound that
  double steps = 0;   // the work of its loops, as Tuning::steps_per_launch counts it
  bool has_runs = false;  // neighbouring elements share their loads, if one work-item takes them
};

// Runs a body over an index space: once for each element or, with `reduced`, as a reduction.
//
// There is an operand for each of the body's parameters. Arrays that are not raw broadcast to
// `shape`, and are cast to and from the parameter's dtype on the way. The outputs of a reduction
// have length one on the reduced axes.
struct KernelCommand {
  // Calls `visit(n, array, passing)` on each operand that is an array.
  template <typename Visit>
  void for_arrays(Visit visit) const {
    for (size_t n = 0; n < operands.size(); ++n) {
      if (const Array* array = operands[n].array()) visit(n, *array, body->parameters[n].passing);
    }
  }

  BodyPtr body;
  Dims shape;
  std::vector<Operand> operands;
  std::optional<AxisSet> reduced;
  bool is_untried = false;  // the driver may refuse the body, so the call waits to hear
  Grid grid;
  Geometry geometry;
  bool is_worth_recomputing = false;  // a framework keeps both its input and its result (shelf.h)
};

// Of an opaque command's arrays: those that it reads, and then those that it writes.
using Buffers = std::vector<cl_mem>;

// Work that the engine cannot see into: a transfer or a library call. It flushes the window, and
// its arrays have their buffers by the time of `enqueue`, which is called again if it lacks memory.
struct OpaqueCommand {
  std::vector<Array> reads, writes;
  std::function<void(runtime::Queue&, const Buffers&)> enqueue;
  double steps = 0;  // an estimate of its work, which Tuning::steps_per_launch should bound

  // If this is set, a recording may keep both functions, so they must own all that they need, and
  // no array. It gives what decides the work, besides the arrays' layouts.
  std::function<std::string()> constants;
};

// The one path to the device. Commands act as if they ran in order on the calling thread's stream,
// and read their inputs as they were before the command, whatever overlaps. `op` names the caller
// in messages and profiles; an opaque command that does no work has no name.
void submit(std::string_view op, KernelCommand command);
void submit(std::string_view op, const OpaqueCommand& command);

const Tuning& tuning_of(int device);

// Throws TypeError if the device cannot compute in `dtype`. `submit` checks kernels by itself.
void check_precision(std::string_view op, Dtype dtype, int device);

// Writes `source`, broadcast and cast, to `destination`.
void copy(std::string_view op, const Array& destination, const Operand& source);

// A C-contiguous copy.
Array copy_as(const Array& source, Dtype dtype);

// The array itself if it is C-contiguous, or else such a copy.
Array contiguous(const Array& array);
Array contiguous_as(const Array& array, Dtype dtype);

// The array itself if it has that dtype, or else a copy.
Array as_dtype(const Array& array, Dtype dtype);

}  // namespace clarray::engine
