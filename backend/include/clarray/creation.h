// New arrays. The constructor of Array makes one whose elements are not set.
#pragma once

#include <optional>

#include "clarray/array.h"

namespace clarray {

// The order of a new array's axes in memory, as NumPy's "C", "F", "A" and "K".
enum class Order : uint8_t { kC, kFortran, kAny, kKeep };

// kC or kFortran. The other orders mean kFortran only if that is the one order that `array` has.
Order resolve_order(const Array& array, Order order);

Array empty(const Dims& shape, Dtype dtype, Order order = Order::kC, int device = current_device());
Array empty_like(const Array& prototype, Dtype dtype, Order order = Order::kKeep,
                 const std::optional<Dims>& shape = std::nullopt);

Array full(const Dims& shape, const Scalar& value, Dtype dtype);
Array zeros(const Dims& shape, Dtype dtype);
Array ones(const Dims& shape, Dtype dtype);

// Ones on diagonal `k`, and zeros elsewhere.
Array eye(int64_t rows, int64_t columns, int64_t k, Dtype dtype);

Array arange(const Scalar& start, const Scalar& stop, const Scalar& step = 1,
             std::optional<Dtype> dtype = std::nullopt);
Array linspace(double start, double stop, int64_t count, bool endpoint = true,
               std::optional<Dtype> dtype = std::nullopt);

}  // namespace clarray
