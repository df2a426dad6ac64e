// Decides which writes of an assignment go ahead: the last to each position, as in NumPy, or none
// at all if any index is bad. Follows position.cl.
//
// `table` starts as zeros, and its last entry flags a bad index. Each other slot comes to hold one
// more than the latest pick that claims its position. With IS_DENSE, each position has a slot.
// Otherwise there are 2^bits, found by hashing, and a second pass, with RESOLVES, looks each pick up.

#define BAD_FLAG (table + table_layout[0] - 1)

uint LOCAL(first_slot)(long position, uint bits) {
  return (uint)(((ulong)position * 0x9E3779B97F4A7C15UL) >> (64 - bits));
}

#if RESOLVES
void NAME(__global const T* indices, const clarray_index* indices_layout, long extent, uint bits,
          __global const uint* table, const clarray_index* table_layout, uchar* goes_ahead,
          uint* claimant, const clarray_site* site) {
  const long position = LOCAL(wrap)(indices[site->index], extent);
  *goes_ahead = *claimant = 0;
  if (*BAD_FLAG != 0) return;
  uint slot = LOCAL(first_slot)(position, bits);
  while (LOCAL(wrap)(indices[table[slot] - 1], extent) != position) {
    slot = (slot + 1) & ((1u << bits) - 1);
  }
  *claimant = table[slot] - 1;
  *goes_ahead = *claimant == site->index;
}
#else
void NAME(__global const T* indices, const clarray_index* indices_layout, long extent, uint bits,
          __global uint* table, const clarray_index* table_layout, const clarray_site* site) {
  const long position = LOCAL(position)(indices[site->index], extent, site);
  const uint claim = (uint)site->index + 1;
  if (position < 0) {
    atomic_or(BAD_FLAG, 1u);
  } else if (IS_DENSE) {
    atomic_max(table + position, claim);
  } else {
    for (uint slot = LOCAL(first_slot)(position, bits);; slot = (slot + 1) & ((1u << bits) - 1)) {
      const uint holder = atomic_cmpxchg(table + slot, 0u, claim);
      if (holder == 0) return;
      if (LOCAL(wrap)(indices[holder - 1], extent) == position) {
        atomic_max(table + slot, claim);
        return;
      }
    }
  }
}
#endif

#undef BAD_FLAG
