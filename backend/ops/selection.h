#pragma once

#include "array/shape.h"
#include "clarray/indexing.h"

namespace clarray::ops {

inline bool is_mask(const IndexArray& index) { return index.indices.dtype() == Dtype::kBool; }

// The axes that it indexes.
inline int count_axes(const IndexArray& index) { return is_mask(index) ? index.indices.ndim() : 1; }

// An index expression, checked, and with all but its index arrays applied.
struct Selection {
  // The lengths of the view's axes before those that arrays index, of those, and of the rest.
  Dims before() const { return view.shape().slice(0, first_axis); }
  Dims indexed() const { return view.shape().slice(first_axis, end_axis); }
  Dims after() const { return view.shape().slice(end_axis, view.ndim()); }

  // The mask, if that is the only array. Its shape is then `indexed()`, unless it is empty.
  const IndexArray* lone_mask() const {
    return arrays.size() == 1 && is_mask(arrays[0]) ? arrays.data() : nullptr;
  }

  // The axes that arrays index are whole and adjacent. A 0-d mask gets a new one of length one.
  Array view;
  std::vector<IndexArray> arrays;
  int first_axis = 0, end_axis = 0;
};

Selection select(const Array& array, const std::vector<Index>& indices);

}  // namespace clarray::ops
