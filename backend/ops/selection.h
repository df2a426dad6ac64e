#pragma once

#include "array/shape.h"
#include "clarray/indexing.h"

namespace clarray::ops {

// An index expression, checked, and with all but its index arrays applied.
struct Selection {
  // The axes that arrays index are whole and adjacent, from `first_axis`.
  Array view;
  std::vector<Array> arrays;
  int first_axis = 0;
};

Selection select(const Array& array, const std::vector<Index>& indices);

}  // namespace clarray::ops
