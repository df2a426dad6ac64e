// Adds a weight to its bin. Follows exact_sum/terms.cl. There are `mask + 1` copies of the bins, so that
// fewer work-items contend for each. If it follows edges.cl too, it first finds the bin of `x`.

void NAME(long bin,
#ifdef X
          X x, __global const X* edges, const clarray_index* edges_layout,
#endif
          T weight, long bins, int shift, int mask, int bits, __global uint* sums,
          const clarray_index* sums_layout, const clarray_site* site) {
#ifdef X
  bin = LOCAL(find_bin)(bin, x, edges, edges_layout[0]);
#endif
  const clarray_index copy = site->index >> shift & mask;
  if ((ulong)bin < (ulong)bins) LOCAL(take_term)(sums, (clarray_index)(copy * bins + bin), weight, bits);
}
