// A pointer into global or shared memory, whose bytes are CLARRAY_T. It carries its bounds, may
// point anywhere, and is checked when it is followed. Once inlined it costs one unsigned compare.
//
// No function assigns to a parameter of this type: on Mesa 22 that changes the caller's variable.
#define POINTER CLARRAY_OF(user_pointer)
typedef struct {
  CLARRAY_T* data;
  user_index index;   // in elements, from `data`
  user_index limit;   // indices in [0, limit) may be followed
  user_index extent;  // the length that a fault reports; 0 for a null pointer
} POINTER;

POINTER CLARRAY_OF(user_point)(CLARRAY_T* data, user_index size) {
  POINTER pointer;
  pointer.data = data;
  pointer.index = 0;
  pointer.limit = size;
  pointer.extent = size;
  return pointer;
}

POINTER CLARRAY_OF(user_advance)(const POINTER start, user_index steps) {
  POINTER pointer = start;
#if USER_CHECKS
  pointer.index = (user_index)((ulong)pointer.index + (ulong)steps);
#else
  pointer.index += steps;
#endif
  return pointer;
}

long CLARRAY_OF(user_address)(POINTER pointer, int size) {
  return (long)((size_t)pointer.data + (ulong)pointer.index * size);
}

// Whether the pointer may be followed. If not, that is a fault.
int CLARRAY_OF(user_reaches)(POINTER pointer, USER_WITNESS) {
  return user_allows(pointer.index, pointer.limit, pointer.extent, USER_WITNESSED);
}

// Row `index` of an array of `count` rows, each of `size` elements. Out of range, it reaches nothing.
POINTER CLARRAY_OF(user_pick)(const POINTER array, user_index index, int count, int size,
                              USER_WITNESS) {
  const int is_inside = user_allows(index, count, count, USER_WITNESSED);
  POINTER pointer = CLARRAY_OF(user_advance)(array, is_inside ? index * size : 0);
  pointer.limit = is_inside ? array.limit : 0;
  return pointer;
}

// A pointer that reaches only `count` things, from `offset` bytes into the element, of `size` bytes.
POINTER CLARRAY_OF(user_part)(const POINTER whole, int size, int offset, int count) {
  POINTER pointer = whole;
  const int is_inside = USER_IS_BELOW(whole.index, whole.limit);
  pointer.data += (long)((ulong)whole.index * size) + offset;
  pointer.index = is_inside ? 0 : whole.index;
  pointer.limit = is_inside ? count : 0;
  pointer.extent = is_inside ? count : whole.extent;
  return pointer;
}

// The same address and bounds, in elements of another size. If misaligned, it reaches nothing.
POINTER CLARRAY_OF(user_recast)(const POINTER start, int old_size, int size, int alignment) {
  POINTER pointer = start;
  const long bytes = (long)((ulong)start.index * old_size);
#if USER_CHECKS
  const int phase = size == alignment ? bytes & (size - 1) : (bytes % size + size) % size;
  const long room = max((long)start.limit * old_size - phase, 0L);
  pointer.data += phase;
  pointer.index = user_narrow((long)((ulong)bytes - phase) / size);
  pointer.limit = ((size_t)pointer.data & (alignment - 1)) == 0 ? (ulong)room / size : 0;
  pointer.extent = max(pointer.limit, (user_index)(start.extent != 0));
#else
  pointer.data += bytes;
  pointer.index = 0;
#endif
  return pointer;
}
#undef POINTER
