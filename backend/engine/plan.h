// How a command maps onto a kernel: its template, its simplified layout, and each operand's access.
#pragma once

#include <string>
#include <vector>

#include "array/layout.h"
#include "engine/command.h"
#include "engine/tuning.h"

namespace clarray::engine {

// The templates in kernels/, or the body's own.
enum class Form : uint8_t {
  kMap,
  kMapRuns,
  kMapTiles,
  kReduce,
  kReduceRows,
  kReduceColumns,
  kCore
};

// The elements that a core stores at once on a GPU, if its rows are a multiple of that.
inline constexpr int kCoreVector = 4;

// How a kernel reaches an operand as it steps along the last axis of its loop.
enum class Access : uint8_t {
  kScalar,
  kRaw,
  kResult,   // a reduction's output, which the loop does not touch
  kFlat,     // aligned vectors, which run on from one row to the next
  kVector,   // aligned vectors within a row
  kUnit,     // consecutive elements
  kSplat,    // the same element
  kStrided,  // any other stride
  kCrossed,  // transposed, and read through a tile
};

constexpr bool is_located(Access access) {
  return access != Access::kScalar && access != Access::kRaw;
}

// Whether the loop steps through it.
constexpr bool is_element(Access access) { return is_located(access) && access != Access::kResult; }

// What becomes of a vector at the end of a row whose length the width does not divide.
enum class RowEnd : uint8_t {
  kExact,
  kWrapsOnce,   // it runs on into the next row
  kWrapsOften,  // it may span several rows
  kRagged,      // it stops, and its spare lanes repeat the last element
};

// All that decides the order in which a reduction adds its terms.
struct Summation {
  Dims outer_axes, inner_axes;
  bool by_rows = false;  // vectors run along the terms, and not along the outputs
  int width = 1;
  int64_t units = 0;  // see kernels/reduce.cl
};

struct Plan {
  // A fused reduction takes the `order` of the plain one, so that both give the same bits.
  Plan(const KernelCommand& command, const Tuning& tuning, const Summation* order = nullptr);

  bool is_reduction() const { return command->reduced.has_value(); }
  int operand_count() const { return static_cast<int>(access.size()); }

  // The axes that vectors run along.
  const Layout& loop() const { return summation.by_rows ? inner : outer; }

  // The outputs that a work-item of kernels/reduce.cl takes at once, and the count of such units.
  int outputs_at_once() const { return summation.by_rows ? 1 : width; }
  int64_t units() const;
  int local_bytes_per_item() const { return outputs_at_once() * command->body->accumulator_bytes; }

  // Equal for plans that generate the same source. It holds no sizes and no scalar values.
  std::string key() const;

  const KernelCommand* command;
  Layout outer;  // the elements, or a reduction's outputs; strides for every operand
  Layout inner;  // a reduction's reduced axes
  Summation summation;
  std::vector<Access> access;
  Form form = Form::kMap;
  RowEnd row_end = RowEnd::kExact;
  int width = 1;  // elements that a work-item takes at once
  int tile_down = 0, tile_across = 0;
  bool wide = false;       // indices need 64 bits
  int argument_bytes = 0;  // with the numbers among them
  bool spilled = false;    // the numbers are too many for a kernel argument, and go in a buffer
};

// The operands that a kernel can take.
int most_operands(const Tuning& tuning);

// The axis along which an operand that is not broadcast steps least, or else -1.
int fastest_axis(const Dims& shape, const Dims& strides);

}  // namespace clarray::engine
