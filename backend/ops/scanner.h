// Launches the kernels in kernels/scan, for running totals and for packing what a mask selects.
#pragma once

#include "ops/grid.h"

namespace clarray::ops {

// A contiguous array of shape (outer, length, inner), none of them zero.
struct Rows {
  int64_t outer, length, inner;
};

struct Terms {
  std::string name;  // a C identifier; equal names mean equal terms
  Dtype input, output;
  int total_bytes;                 // of ACC
  std::function<Recipe()> recipe;  // defines the macros of terms.cl but IN and OUT
};

// One scan along the middle axis.
class Scanner {
 public:
  // `source` is an array of the output's dtype that EMIT may read.
  Scanner(std::string_view op, const Terms& terms, const Array& input, const Array& source,
          const Rows& rows, Team team);

  // The total of each chunk, as 32-bit words.
  const Array& totals();

  void emit(const Array& output);

 private:
  void plan_tiles(const Rows& rows, int64_t tile, const engine::Tuning& tuning);
  void plan_runs(const Rows& rows, int64_t lanes, const engine::Tuning& tuning);
  void cut(int64_t length, int64_t chunks, int64_t multiple);
  void launch(const Array& output, bool only_totals);

  std::string_view op_;
  Array input_, source_;
  Team team_;
  engine::BodyPtr body_;
  engine::Geometry geometry_;
  int64_t chunks_ = 1, tasks_ = 0, words_ = 0;
  Array totals_;  // empty until they are found
};

// Whether so few columns would leave the device idle that they are better copied into rows.
bool is_better_transposed(const Rows& rows, int device);

}  // namespace clarray::ops
