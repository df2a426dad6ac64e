// Finds an element of a raw array by its strides. An index out of range gives a pointer whose
// limit is zero, and which remembers that index and its axis for the fault.

// Moves along one axis.
user_pointer_global user_step(const user_pointer_global start, long index,
                              clarray_index extent, clarray_index stride) {
  user_pointer_global pointer = start;
  if ((ulong)index >= (ulong)extent) {
    pointer.index = index;
    pointer.limit = 0;
    pointer.extent = extent;
  } else if (pointer.limit != 0) {
    pointer.index = (clarray_index)pointer.index + (clarray_index)index * stride;
  }
  return pointer;
}

// Turns an index in C order into an offset.
user_pointer_global user_unravel(const user_pointer_global start, const clarray_index* layout,
                                 int ndim) {
  user_pointer_global pointer = start;
  if ((ulong)pointer.index >= (ulong)pointer.limit) {
    pointer.limit = 0;
    return pointer;
  }
  const clarray_index* shape = layout + 1;
  const clarray_index* strides = shape + ndim;
  clarray_index rest = (clarray_index)pointer.index;
  clarray_index offset = 0;
  for (int axis = ndim - 1; axis > 0; --axis) {
    offset += rest % shape[axis] * strides[axis];
    rest /= shape[axis];
  }
  pointer.index = ndim > 0 ? offset + rest * strides[0] : 0;
  return pointer;
}

// A pointer that reaches the same element and no other.
user_pointer_global user_isolate(user_pointer_global pointer, int size) {
  return pointer.limit == 0 ? pointer : user_point_global(pointer.data + pointer.index * size, 1);
}
