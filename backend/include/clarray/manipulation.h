// Casts, copies and rearrangements, with NumPy's meanings.
#pragma once

#include <optional>
#include <vector>

#include "clarray/array.h"
#include "clarray/creation.h"

namespace clarray {

// Always a copy.
Array astype(const Array& array, Dtype dtype, Order order = Order::kKeep,
             Casting casting = Casting::kUnsafe);
Array copy(const Array& array, Order order = Order::kC);

// Whether `array` already lies in memory as `order` asks.
bool has_order(const Array& array, Order order);

// Broadcasts and casts `source` into `destination`. They may overlap.
void copyto(const Array& destination, const Operand& source, Casting casting = Casting::kSameKind);

// A view if the strides allow one, and otherwise a copy. One length may be -1.
Array reshape(const Array& array, const Dims& shape, Order order = Order::kC);
Array ravel(const Array& array, Order order = Order::kC);

struct JoinOptions {
  std::optional<Array> out;
  std::optional<Dtype> dtype;
  Casting casting = Casting::kSameKind;
};

// With no axis, the arrays are flattened first.
Array concatenate(const std::vector<Array>& arrays, std::optional<int64_t> axis = 0,
                  const JoinOptions& options = {});
Array stack(const std::vector<Array>& arrays, int64_t axis = 0, const JoinOptions& options = {});

Array tile(const Array& array, const Dims& repeats);
Array repeat(const Array& array, int64_t repeats, std::optional<int64_t> axis = std::nullopt);

// With a count for each entry of the axis. Their sum takes a host read.
Array repeat(const Array& array, const Array& counts, std::optional<int64_t> axis = std::nullopt);

// A shift for each of `axes`, where either may be one for all. With no axes, the array is rolled as
// if it were flat.
Array roll(const Array& array, const Dims& shifts, const std::optional<Dims>& axes = std::nullopt);

// Views whose lengths differ by at most one, the longer first.
std::vector<Array> array_split(const Array& array, int64_t sections, int64_t axis = 0);

}  // namespace clarray
