// Checks and times convolutions, once a table has its tiles.
#pragma once

#include <functional>

#include "blas/table.h"
#include "clarray/tune.h"

namespace clarray::blas {

// `side` is that of a square product that takes a few milliseconds. `may_start` is told of each
// trial, and returns whether there is time for it. A tile or a method that is wrong is ruled out.
void tune_convolutions(Table& table, Dtype dtype, int device, int64_t side,
                       const std::function<bool(std::string_view)>& may_start, TuneReport& report);

}  // namespace clarray::blas
