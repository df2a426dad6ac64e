// Adds each value of a selection to the sum that its index names. Follows exact_sum/terms.cl and
// position.cl.

void NAME(long index, T value, int bits, __global uint* sums, const clarray_index* sums_layout,
          const clarray_site* site) {
  const long position = LOCAL(position)(index, site->numbers[0], site);
  if (position < 0) {
    atomic_or(sums + sums_layout[0] - 1, 1u);
  } else {
    LOCAL(take_term)(sums, LOCAL(reach)(position, site), value, bits);
  }
}
