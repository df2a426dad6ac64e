// Follows bilinear.cl and exact_sum.cl. Hands each point's gradient to the four pixels around it:
// first to find the scale of each pixel's sum, and then, with ADDS, to add to it.

void NAME(T u, T v, T gy, int bits, __global uint* sums, const clarray_index* sums_layout,
          const clarray_site* site) {
  const LOCAL(square) square = LOCAL(surround)(u, v, site);
  const clarray_index first = LOCAL(outer)(site) * LOCAL(plane_size)(site);
  for (int corner = 0; corner < 4; ++corner) {
    const clarray_index offset = LOCAL(offset)(square, corner, site);
    const T term = gy * LOCAL(weight)(square, corner);
    if (offset < 0 || term == 0) continue;
    __global uint* sum = sums + (first + offset) * WORDS;
    if (ADDS) {
      LOCAL(add_term)(sum, term, bits);
    } else {
      LOCAL(announce_term)(sum, term);
    }
  }
}
