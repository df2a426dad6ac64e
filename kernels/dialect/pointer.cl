// A pointer into a raw array, which carries its bounds. It may point anywhere, and is checked
// when it is followed. Once inlined it costs one unsigned compare.
//
// No function assigns to a parameter of this type: on Mesa 22 that changes the caller's variable.
typedef struct {
  __global uchar* data;
  long index;   // in elements, from `data`
  long limit;   // indices in [0, limit) may be followed
  long extent;  // the length that a fault reports
} user_pointer;

user_pointer user_point(__global const void* data, long index, long size) {
  user_pointer pointer;
  pointer.data = (__global uchar*)data;
  pointer.index = index;
  pointer.limit = size;
  pointer.extent = size;
  return pointer;
}

user_pointer user_advance(const user_pointer start, long steps) {
  user_pointer pointer = start;
  pointer.index = (long)((ulong)pointer.index + (ulong)steps);
  return pointer;
}

// The address in elements, by which pointers compare and subtract.
long user_position(user_pointer pointer, int itemsize) {
  return (long)((size_t)pointer.data / itemsize) + pointer.index;
}

// Whether the pointer may be followed. If not, it records a fault.
int user_reaches(user_pointer pointer, const clarray_site* site) {
  if ((ulong)pointer.index < (ulong)pointer.limit) return 1;
  clarray_fault(site, CLARRAY_FAULT_INDEX, pointer.index, pointer.extent);
  return 0;
}
