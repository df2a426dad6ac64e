// Follows exact_sum.cl. Adds each value of a selection (before, picks, after) to the sum of the
// pick that has claimed its position, unless that is -1. `slab` is picks * after.

void NAME(long claimant, long after, long slab, T value, int bits, __global uint* sums,
          const clarray_index* sums_layout, const clarray_site* site) {
  if (claimant < 0) return;
  const clarray_index first = site->index - site->index % (clarray_index)slab;
  const clarray_index n = (clarray_index)(claimant * after) + site->index % (clarray_index)after;
  LOCAL(take_term)(sums, first + n, value, bits);
}
