// Launches the cores in kernels/products on operands that a loader reads.
#pragma once

#include <functional>
#include <string>

#include "blas/table.h"
#include "clarray/array.h"

namespace clarray::blas {

// How a core reaches its operands (kernels/products/core.cl).
struct Loader {
  Array a, b;
  Sizes sizes;
  std::string name;  // part of a C identifier; equal names mean equal sources
  std::function<std::string()> source;
};

// A new array of `shape`, whose last axis is the columns. Its elements are summed as those of a
// product of `dtype`, and stored as `stored`. The terms are at most the cut's slab. Throws Refusal
// if the driver will not run the tile.
Array run_core(std::string_view op, const Loader& loader, const Dims& shape, Dtype dtype,
               Dtype stored, const Choice& choice);

// "float4", or "float" for one lane.
std::string vector_type(Dtype dtype, int lanes);

}  // namespace clarray::blas
