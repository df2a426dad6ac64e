// Whether elements are among `members`, which are contiguous. Follows sort/keys.cl.
//
// With SCANS, each element is compared with every member. Otherwise a first pass, with ENTERS, fills
// a table that starts as zeros. It has 2^bits slots, found by hashing, each of which comes to hold one
// more than a member's index. After them is a byte for each key within `radius` of the first
// member's, so integers of a modest range need no hashing, and the host need not know their range.

#define BITS site->numbers[0]
#define RADIUS site->numbers[1]
#define NEAR_PLACE(key) ((ulong)(key) - LOCAL(key)(members[0]) + (ulong)RADIUS)
#define FOR_SLOTS(key) \
  for (uint slot = (uint)(((key) ^ (ulong)(key) >> 32) * 0x9E3779B97F4A7C15UL >> (64 - BITS));; \
       slot = (slot + 1) & ((1u << BITS) - 1))

#if ENTERS
void NAME(T member, __global const T* members, const clarray_index* layout, __global uint* table,
          const clarray_index* table_layout, const clarray_site* site) {
  const U key = LOCAL(key)(member);
  if (NEAR_PLACE(key) < 2 * (ulong)RADIUS) {
    ((__global uchar*)(table + (1u << BITS)))[NEAR_PLACE(key)] = 1;
    return;
  }
  FOR_SLOTS(key) {
    const uint holder = atomic_cmpxchg(table + slot, 0u, (uint)site->index + 1);
    if (holder == 0 || LOCAL(key)(members[holder - 1]) == key) return;
  }
}
#else
void NAME(T element, __global const T* members, const clarray_index* layout,
#if !SCANS
          __global const uint* table, const clarray_index* table_layout,
#endif
          uchar invert, uchar* y, const clarray_site* site) {
  const U key = LOCAL(key)(element);
  int is_found = 0;
#if SCANS
  for (clarray_index n = 0; n < layout[0]; ++n) is_found |= LOCAL(key)(members[n]) == key;
#else
  if (NEAR_PLACE(key) < 2 * (ulong)RADIUS) {
    is_found = ((__global const uchar*)(table + (1u << BITS)))[NEAR_PLACE(key)];
  } else {
    FOR_SLOTS(key) {
      const uint holder = table[slot];
      is_found = holder != 0;
      if (!is_found || LOCAL(key)(members[holder - 1]) == key) break;
    }
  }
#endif
  const int is_nan = INFINITY_BITS != 0 && (T)~key == 0;
  *y = (is_found & !is_nan) ^ invert;
}
#endif

#undef BITS
#undef RADIUS
#undef NEAR_PLACE
#undef FOR_SLOTS
