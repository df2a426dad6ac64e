// The operands of a product: stacks of matrices whose elements may lie anywhere in an array.
#pragma once

#include <string>

#include "blas/tile.h"
#include "engine/command.h"

namespace clarray::blas {

// How an index counts through an array: in C order, over one or more axes.
struct Walk {
  Dims lengths, strides;
  Dims starts, steps;  // of each axis but the first, along one of a factor's bounded axes
};

// A *line* is a row of the left factor, or a column of the right one. An element lies at the sum of
// the offsets that its matrix, line and term give. If there are `bounds`, its line and term also
// add up to a place on each bounded axis, and it is zero unless they are all within bounds.
struct Factor {
  // For an array of (stack..., lines, terms), with at least one axis of stack.
  static Factor of_rows(const Array& matrices);
  // The same for (stack..., terms, lines).
  static Factor of_columns(const Array& matrices);

  // Whether a run of neighbours can jump, or meet padding. The array must then be C-contiguous, and
  // of the product's dtype.
  bool is_gathered() const;

  // Of the two walks, the one whose neighbours lie close together.
  const Walk& along() const { return is_along_terms ? terms : lines; }

  Array array;
  Walk stack, lines, terms;
  bool is_along_terms;
  int64_t origin = 0;  // the offset that the walks start from
  Dims bounds;
  int64_t reach = 0;  // the greatest offset that they form, if it can lie outside the array
};

// How kernels/products/factors.cl reads factor 0, which is A, or factor 1.
class FactorReader {
 public:
  // Adds the factor's numbers to `geometry`.
  FactorReader(const Factor& factor, int operand, Dtype product, const Tile& tile,
               engine::Geometry& geometry);

  std::string name() const;  // part of a C identifier; equal names mean equal sources
  std::string defines() const;

 private:
  int widest_vector(const Tile& tile) const;
  std::string read(int width) const;

  const Factor& factor_;
  int operand_;
  Dtype product_;
  bool is_aligned_;  // the core takes only aligned vectors
  bool is_dense_;
  int lanes_, width_;
  std::array<size_t, 4> first_numbers_{};  // of each walk, and of the bounds
};

}  // namespace clarray::blas
