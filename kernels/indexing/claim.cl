// Decides which writes of an assignment go ahead: the last to each position, as in NumPy, or none
// at all if any index is bad.
//
// `table` is a zeroed hash table of 2^bits slots, with one more entry that flags a bad index. A
// slot holds one more than the latest index that claims its position. The first pass fills the
// table. The second, with RESOLVE, gives each write its position, or -1 if it must not happen,
// and names the write that goes ahead in its place.

uint LOCAL(first_slot)(long position, uint bits) {
  return (uint)(((ulong)position * 0x9E3779B97F4A7C15UL) >> (64 - bits));
}

#if RESOLVE
void NAME(__global const long* positions, const clarray_index* positions_layout, uint bits,
          __global const uint* table, const clarray_index* table_layout, long* target,
          long* claimant, const clarray_site* site) {
  const uint slots = 1u << bits;
  const long position = positions[site->index];
  *target = *claimant = -1;
  if (table[slots] != 0) return;
  uint slot = LOCAL(first_slot)(position, bits);
  while (positions[table[slot] - 1] != position) slot = (slot + 1) & (slots - 1);
  *claimant = table[slot] - 1;
  if (*claimant == site->index) *target = position;
}
#else
void NAME(__global const long* positions, const clarray_index* positions_layout, uint bits,
          __global uint* table, const clarray_index* table_layout, const clarray_site* site) {
  const uint slots = 1u << bits;
  const long position = positions[site->index];
  const uint claim = (uint)site->index + 1;
  if (position < 0) {
    atomic_or(table + slots, 1u);
    return;
  }
  for (uint slot = LOCAL(first_slot)(position, bits);; slot = (slot + 1) & (slots - 1)) {
    const uint holder = atomic_cmpxchg(table + slot, 0u, claim);
    if (holder == 0) return;
    if (positions[holder - 1] == position) {
      atomic_max(table + slot, claim);
      return;
    }
  }
}
#endif
