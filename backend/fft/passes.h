// A transform made of the engine's own commands, which any device can run.
#pragma once

#include "clarray/array.h"

namespace clarray::fft {

// The sign of the exponent.
enum class Direction : int8_t { kForward = -1, kInverse = 1 };

// The first `count` powers of exp(2 pi i direction / period).
Array roots_of_unity(int64_t count, int64_t period, Direction direction, Dtype dtype, int device);

// Its powers 0, 1, 4, 9 and so on.
Array chirp(int64_t count, int64_t period, Direction direction, Dtype dtype, int device);

// Along the last axis of a complex array, with no scaling. The result is C-contiguous.
Array transform_in_passes(const Array& rows, Direction direction);

}  // namespace clarray::fft
