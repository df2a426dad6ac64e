// The tiles that an untuned device uses, and those that the tuner tries.
#pragma once

#include <vector>

#include "blas/tile.h"

namespace clarray::blas {

// `dtype` is float32 or float64. Each list has only tiles that suit the device.
std::vector<Tile> default_tiles(int device, Dtype dtype);

// The defaults come first, and then the others, the most promising first.
std::vector<Tile> candidate_tiles(int device, Dtype dtype);

// For a driver that refuses the others. Each asks less of it than the one before.
std::vector<Tile> fallback_tiles(int device, Dtype dtype);

}  // namespace clarray::blas
