// Reads and writes through index arrays: see kernels/indexing.
#pragma once

#include "clarray/ufunc.h"
#include "engine/command.h"
#include "ops/selection.h"

namespace clarray::ops {

// Element (b, p, a) of the result, of `shape`, is element (b, indices[b, p, a], a) of `array`,
// where both count through their axes in C order. `indices` broadcasts to `shape`.
Array gather(const Array& array, const Array& indices, const Dims& shape, int64_t extent,
             int64_t picks, int64_t after);

// Adds the geometry that LOCAL(reach) reads, in kernels/indexing/position.cl.
engine::KernelCommand reaching(engine::KernelCommand command, int64_t extent, int64_t picks,
                               int64_t after);

// The elements that a selection's index arrays pick. Values have the array's dtype, and broadcast
// to `shape()`.
class Picks {
 public:
  explicit Picks(const Selection& selection);

  Dims shape() const { return before_ + indices_.shape() + after_; }

  Array gather() const;
  void scatter(const Operand& values) const;
  void scatter_add(const Operand& values) const;

  // As `maximum.at` or `minimum.at`, by integer atomics. The dtype has four bytes.
  void scatter_extreme(const Operand& values, bool is_greatest) const;

  // As `ufunc.at`, by sorting the picks. `values`, unless the ufunc has one operand, may be of any
  // dtype. This is in ufunc_at.cpp.
  void fold(const Ufunc& ufunc, const UfuncLoop& loop, const std::optional<Operand>& values) const;

 private:
  // For each pick, whether it is the last of its position, and which one is.
  struct Claims {
    Array goes_ahead, claimants;
  };

  Array flat_indices(const Selection& selection);
  bool is_uniform(const Operand& values) const;
  bool is_dense() const;
  Operand all_in_range() const;
  Array claim(bool is_dense, int64_t bits) const;
  Claims resolve_claims() const;
  void push(const Operand& goes_ahead, const Operand& values, bool is_in_order = false) const;
  void pull(const Array& values) const;
  void add_up(const Array& indices, int64_t extent, const Operand& values, const Array& totals,
              bool increases) const;

  // An array with an entry for each pick or position, as one that broadcasts over `after_`.
  Array aligned(const Array& array) const;

  Array view_;
  Dims before_, indexed_, after_;
  int64_t extent_;           // the positions
  bool is_distinct_;         // no position is picked twice
  bool is_in_range_ = true;  // known to the host
  Array indices_;            // flat, over the indexed axes; they may be negative, or bad
};

}  // namespace clarray::ops
