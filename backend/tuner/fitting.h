// Turns the tuner's timings into a table.
#pragma once

#include <vector>

#include "tuner/probes.h"

namespace clarray::blas {

// The speed with which the cost model best explains a tile's `seconds` on each of the probes.
Speed fit_speed(const Tile& tile, const std::vector<Probe>& probes,
                const std::vector<double>& seconds, int device);

// The few entries that serve a wide range of products, of about `side` and below, nearly as well as
// all of them. Each one that is kept costs users compiles.
std::vector<Entry> select_entries(const std::vector<Entry>& entries, int64_t side, int device);

}  // namespace clarray::blas
